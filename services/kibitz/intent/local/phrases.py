"""Finds the things that a clause mentions, and whether each is wanted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import takewhile

from kibitz.intent.domain.domain import Domain
from kibitz.intent.local.clauses import Clause
from kibitz.intent.tokens import Claim, Reference, Term, Token, plain_words, token_at, units, written
from kibitz.shared.quantities import Range

_LONGEST_PHRASE = 5


class Attitude(Enum):
    WANTED = auto()
    UNWANTED = auto()
    DROPPED = auto()
    """No longer asked for, though not objected to: the pasta of "pizza instead of pasta"."""


@dataclass(frozen=True)
class Phrase:
    tokens: Sequence[Token]
    claim: Claim | None = None
    label: str | None = None
    """The key that a word beside it names: "size" in "size 10"."""
    head: str = ""
    """A general word that followed it: "food" in "spicy food"."""
    praise: str = ""
    is_quality: bool = False
    """It stands where a quality does: "something spicy", "for winter"."""
    is_modifier: bool = False
    """It qualifies a known value: "floral dress", "a dress for dancing"."""
    is_trait: bool = False
    """It is what the person is: "I'm vegan"."""
    is_object: bool = False
    """It stands where a kind does: "I want ramen", "horror books"."""
    is_attached: bool = False
    """It is what the item comes with: "a place with a good breakfast"."""
    is_purpose: bool = False
    """It is what the item is for: "somewhere to study"."""
    attitude: Attitude = Attitude.WANTED
    is_soft: bool = False

    @property
    def in_full(self) -> str:
        return " ".join(filter(None, [self.praise, self.text, self.head]))

    @property
    def text(self) -> str:
        """As it was typed, in lower case, with typos corrected."""
        spelt = (token.text.lower() if plain_words(token.text) == [token.word] else token.word for token in self.tokens)
        joints = ("&" if token.before == "&" else " " for token in self.tokens)
        return "".join(joint + word for joint, word in zip(joints, spelt, strict=True))[1:]


@dataclass(frozen=True)
class Value:
    key: str | None
    """None for a wish."""
    text: str
    can_filter: bool = True
    """False when the key's filter would keep no item for it, though reviews may still speak of it."""
    implied: Term | None = None
    """The catalog's own word for it: "japanese" for "bento"."""
    amounts: Range | None = None


def phrases_in(clause: Clause, domain: Domain) -> list[Phrase]:
    attitudes = _attitudes(clause.tokens)
    soft_from = 0 if clause.has("soft_clause") else _first(clause.tokens, "soft")
    return [
        replace(phrase, attitude=attitudes[position], is_soft=position >= soft_from)
        for start, end in _runs(clause.tokens, domain)
        for phrase in _divide(clause.tokens, start, end, domain)
        for position in [clause.tokens.index(phrase.tokens[0])]
    ]


def opening_times(phrase: Phrase, clause: Clause) -> str:
    """The whole of "open on Sunday at 9pm", if the phrase is its first word."""
    if len(phrase.tokens) > 1 or not phrase.tokens[0].is_a("opening"):
        return ""
    after = clause.tokens[clause.tokens.index(phrase.tokens[0]) + 1 :]
    said = list(takewhile(lambda token: token.is_a("day", "timing") or token.word[0].isdigit(), after))
    while said and said[-1].is_a("timing"):
        said.pop()
    return written([*phrase.tokens, *said]).lower() if any(token.is_a("day") for token in said) else ""


def label_of(token: Token, domain: Domain) -> str | None:
    if token.claim:
        return None
    if token.is_a("rated"):
        return domain.keys.rating
    return domain.keys.price if token.is_a("money") else domain.keys.label_of(token.word)


def _first(tokens: Sequence[Token], kind: str) -> int:
    """Where the cue's reach begins. One that ends the clause reaches back over it: "Thai, ideally"."""
    position = next((at for at, token in enumerate(tokens) if token.is_a(kind)), len(tokens))
    return 0 if position == len(tokens) - 1 else position


def _attitudes(tokens: Sequence[Token]) -> list[Attitude]:
    attitudes, attitude, has_object = [], Attitude.WANTED, False
    for at, token in enumerate(tokens):
        if token.is_a("negation", "instead_of") or (token.is_a("excess") and token_at(tokens, at + 1).is_free):
            attitude, has_object = Attitude.DROPPED if token.is_a("instead_of") else Attitude.UNWANTED, False
        elif has_object and _ends_negation(tokens, at):
            attitude = Attitude.WANTED
        has_object = has_object or token.is_content or token.is_a("dear", "cheap") or token.claim is not None
        attitudes.append(attitude)
    # "Sushi is not for me", "picante no".
    if tokens[-1].is_a("negation") or _is_denied_afterwards(tokens):
        return [Attitude.UNWANTED] * len(tokens)
    return attitudes


def _ends_negation(tokens: Sequence[Token], at: int) -> bool:
    if tokens[at].follows_pause:
        return not any(token.is_a("or", "and") for token in tokens[at:])
    return tokens[at].is_a("locative", "nearness", "purpose", "soft", "want", "instead") or (
        tokens[at].is_a("and") and token_at(tokens, at + 1).is_a("having", "indefinite")
    )


def _is_denied_afterwards(tokens: Sequence[Token]) -> bool:
    position = next((at for at, token in enumerate(tokens) if token.is_a("negation")), 0)
    has_object = any(token.is_content or token.claim or token.is_a("dear", "cheap") for token in tokens[position:])
    return position > 0 and not has_object


def _runs(tokens: Sequence[Token], domain: Domain) -> Iterator[tuple[int, int]]:
    """Stretches of words that carry meaning."""
    start = None
    for at, token in enumerate(tokens):
        if token.claim:
            belongs = not isinstance(token.claim, Reference)
        else:
            belongs = (token.is_content and not _is_verb(tokens, at)) or _is_labelled_letter(tokens, at, domain)
        is_inside_claim = token.claim is not None and token.claim is token_at(tokens, at - 1).claim
        if start is not None and (not belongs or (token.follows_pause and not is_inside_claim)):
            yield start, at
            start = None
        if belongs and start is None:
            start = at
    if start is not None:
        yield start, len(tokens)


def _is_verb(tokens: Sequence[Token], at: int) -> bool:
    """In "I want to eat" and "I never wear wool", the verb asks for nothing."""
    before, earlier = token_at(tokens, at - 1), token_at(tokens, at - 2)
    if before.is_a("before_verb") and token_at(tokens, at + 1).is_content:
        return True
    return (before.is_a("verb_marker") and earlier.is_a("want", "intending")) or before.is_a("seeking")


def _is_labelled_letter(tokens: Sequence[Token], at: int, domain: Domain) -> bool:
    return len(tokens[at].text) == 1 and tokens[at].is_capitalised and bool(label_of(token_at(tokens, at - 1), domain))


def _divide(tokens: Sequence[Token], start: int, end: int, domain: Domain) -> Iterator[Phrase]:
    """Each claim is a phrase, and so is each stretch of unknown words between claims and general words."""
    pieces: list[Phrase] = []
    for unit in units(tokens[start:end]):
        token, last = unit[0], pieces[-1] if pieces else None
        is_adjacent = last is not None and last.tokens[-1].end == token.start - len(token.before)
        if token.claim is None and (label_of(token, domain) or domain.keys.is_noun(token.word)):
            continue
        if last and is_adjacent and _is_general(token, domain):
            pieces[-1] = replace(last, head=token.text.lower())
        elif last and is_adjacent and _continues(last, token, domain):
            pieces[-1] = Phrase([*last.tokens, *unit])
        else:
            pieces.append(Phrase(unit, token.claim))
    for piece in pieces:
        in_setting = _in_setting(piece, tokens, domain)
        if in_setting.praise or not all(_is_general(token, domain) for token in piece.tokens):
            yield in_setting
    if not pieces and token_at(tokens, start - 1).is_a("praise") and label_of(tokens[start], domain):
        yield Phrase(tokens[start:end], praise=tokens[start - 1].text.lower())


def _in_setting(phrase: Phrase, tokens: Sequence[Token], domain: Domain) -> Phrase:
    first, last = tokens.index(phrase.tokens[0]), tokens.index(phrase.tokens[-1])
    before = token_at(tokens, first - 1)
    label = _label_near(tokens, first, last, domain)
    return replace(
        phrase,
        label=label,
        praise=before.text.lower() if before.is_a("praise") else "",
        is_quality=before.is_a("whichever", "degree", "at") or (before.is_a("purpose") and not before.is_a("want")),
        is_modifier=_qualifies_a_term(tokens, first, last),
        is_trait=token_at(tokens, first - 1 - before.is_a("indefinite", "intensifier")).is_a("being"),
        is_object=_is_object(tokens, first, last, domain),
        is_attached=_follows_with(tokens, first),
        is_purpose=before.is_a("verb_marker") and not label,
    )


def _follows_with(tokens: Sequence[Token], first: int) -> bool:
    leading = [token for token in tokens[:first] if not token.is_a("indefinite", "praise", "intensifier")]
    return bool(leading) and leading[-1].is_a("attaching")


def _is_object(tokens: Sequence[Token], first: int, last: int, domain: Domain) -> bool:
    before, earlier = token_at(tokens, first - 1), token_at(tokens, first - 2)
    beside = earlier if before.is_a("of") else token_at(tokens, last + 1)
    at = first - 1 - before.is_a("indefinite")
    is_asked_for = token_at(tokens, at).is_a("having") and token_at(tokens, at - 1).is_a("addressee")
    return token_at(tokens, at).is_a("want") or is_asked_for or domain.keys.is_noun(beside.word)


def _qualifies_a_term(tokens: Sequence[Token], first: int, last: int) -> bool:
    after = last + 1 + token_at(tokens, last + 1).is_a("of")
    if isinstance(token_at(tokens, after).claim, Term) and not tokens[after].follows_pause:
        return True
    before = first - 1 - token_at(tokens, first - 1).is_a("indefinite", "definite")
    is_attached = token_at(tokens, before).is_a("purpose", "attaching")
    return is_attached and any(isinstance(token.claim, Term) for token in tokens[:before])


def _is_general(token: Token, domain: Domain) -> bool:
    base = domain.lexicon.base(token.word)
    return token.claim is None and any(
        base in each for each in (domain.keys.described, domain.corpus.ubiquitous, domain.lexicon.general)
    )


def _continues(phrase: Phrase, token: Token, domain: Domain) -> bool:
    if token.claim:
        return False
    if not phrase.claim:
        return len(phrase.tokens) < _LONGEST_PHRASE and not _is_general(phrase.tokens[0], domain)
    # "French toast" is not French.
    return isinstance(phrase.claim, Term) and domain.corpus.go_together(phrase.tokens[-1].word, token.word)


def _label_near(tokens: Sequence[Token], first: int, last: int, domain: Domain) -> str | None:
    after = last + 1 + token_at(tokens, last + 1).is_a("of")
    # In "boots size 10", the label belongs to the number.
    is_taken = token_at(tokens, after + 1).word[:1].isdigit() and not tokens[first].word[0].isdigit()
    if not (is_taken or token_at(tokens, after).follows_pause) and (label := label_of(token_at(tokens, after), domain)):
        return label
    for at in range(first - 1, max(first - 5, -1), -1):
        if label := label_of(tokens[at], domain):
            return label
        if not tokens[at].is_a("auxiliary", "of", "linking", "indefinite"):
            break
    return None
