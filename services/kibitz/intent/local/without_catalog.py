"""What is read with no catalog: small talk, follow-ups, and any message to an agent that has none."""

from collections.abc import Sequence
from itertools import takewhile

from kibitz.contracts.stored.v1.command_pb2 import VERB_ACT, VERB_CHAT, VERB_CONSULT, VERB_HANDOFF, Command
from kibitz.contracts.stored.v1.message_pb2 import ROLE_USER, Utterance
from kibitz.intent.domain.classifier import Act, Classifier
from kibitz.intent.lexicon import Lexicon, lexicon_for
from kibitz.intent.local.clauses import Clause
from kibitz.intent.tokens import Token, word_classes, written

_LONGEST_FOLLOW_UP = 200
_LONGEST_SUBJECT = 300
_MOST_EARLIER_MESSAGES = 3
_FEW_WORDS = 3
_SURE = 0.5
_CONTINUING = word_classes(
    "and", "or", "contrast", "propose", "conditional", "locative", "purpose", "attaching", "also"
)


def read_without_catalog(
    text: str, history: Sequence[Utterance], language: str, classifier: Classifier | None
) -> tuple[list[Command], str]:
    """Gives the commands, and the message with its subject. Only an agent with documents has a classifier."""
    lexicon = lexicon_for(language)
    standalone = with_subject(text, history, lexicon)
    if classifier is None:
        return [Command(verb=VERB_ACT, said=text)], standalone
    tokens = lexicon.read(text) if len(text) <= _LONGEST_FOLLOW_UP else []
    if tokens and classifier.scores([tokens])[0][Act.HANDOFF] > _SURE:
        return [Command(verb=VERB_HANDOFF, said=text)], text
    talk = small_talk(tokens, lexicon)
    if talk.value != "not_understood" and not any(token.is_free for token in tokens):
        return [talk], text
    return [Command(verb=VERB_CONSULT, said=text)], standalone


def with_subject(text: str, history: Sequence[Utterance], lexicon: Lexicon) -> str:
    """A follow-up is put after the message that it follows on, and so back to one that stands alone."""
    parts = [text]
    earlier = [each.text for each in history if each.role == ROLE_USER]
    while earlier and len(parts) <= _MOST_EARLIER_MESSAGES and _is_follow_up(parts[0], lexicon):
        parts.insert(0, earlier.pop()[:_LONGEST_SUBJECT])
    return " ".join(parts)


def _is_follow_up(text: str, lexicon: Lexicon) -> bool:
    """It says little itself, and opens as a continuation or points back: "and on a phone?", "how do I undo it?"."""
    if len(text) > _LONGEST_FOLLOW_UP or not (tokens := lexicon.read(text)):
        return False
    content = [token for token in tokens if token.is_content]
    first = next((token for token in tokens if not token.is_a("answer")), tokens[0])
    continues = first.is_a(*_CONTINUING) or (first.is_a("asking") and not content)
    # In "my lamp flickers at night, why is that?", the pronoun has its subject already.
    lead = list(takewhile(lambda token: not token.is_a("pronoun"), tokens))
    points_back = Clause(tokens).has_pronoun and sum(token.is_content for token in lead) <= 1
    return len(content) <= _FEW_WORDS and (continues or points_back)


def small_talk(tokens: Sequence[Token], lexicon: Lexicon) -> Command:
    words = f" {' '.join(token.word for token in tokens)} "
    kinds = (kind for kind, phrases in lexicon.small_talk.items() if any(f" {each} " in words for each in phrases))
    is_bare = bool(tokens) and all(token.has_class("answer", "praise", "consent", "negation") for token in tokens)
    return Command(verb=VERB_CHAT, said=written(tokens), value=next(kinds, "noted" if is_bare else "not_understood"))
