"""Reads one message to a catalog agent, from its words to commands."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from textwrap import wrap

from kibitz.contracts.stored.v1 import command_pb2 as verbs
from kibitz.contracts.stored.v1.command_pb2 import Command
from kibitz.contracts.stored.v1.dialogue_state_pb2 import DialogueState
from kibitz.contracts.stored.v1.turn_pb2 import INTENT_PROVIDE_PREFERENCE
from kibitz.intent.context import ReadingContext
from kibitz.intent.domain.classifier import Act
from kibitz.intent.domain.domain import Domain
from kibitz.intent.local.acts import decide_acts
from kibitz.intent.local.annotation import mark
from kibitz.intent.local.clauses import Clause, split_clauses
from kibitz.intent.local.questions import is_only_items, questions_in
from kibitz.intent.local.requests import read_requests
from kibitz.intent.local.verdicts import is_bare, verdicts_in
from kibitz.intent.local.without_catalog import small_talk, with_subject
from kibitz.intent.tokens import Reference, Token, plain_words, units
from kibitz.shared.agents.turns.commands import intents_of
from kibitz.shared.language.text import sentences

_MOST_CLAUSES = 30
_FOR_THE_BUSINESS = {Act.CONSULT: verbs.VERB_CONSULT, Act.TASK: verbs.VERB_ACT, Act.HANDOFF: verbs.VERB_HANDOFF}

_CHARACTERS_READ = 1500
_LONGEST_SENTENCE = 500


def read(message: str, context: ReadingContext, domain: Domain) -> tuple[list[Command], str]:
    """Gives the commands, and the message made to stand alone. Blocks while it encodes."""
    text = _excerpt(message, domain)
    tokens = mark(text, context, domain)
    clauses = split_clauses(tokens)
    del clauses[_MOST_CLAUSES // 2 : -_MOST_CLAUSES // 2]
    decide_acts(clauses, context, domain)
    if context.state.awaits_consent and all(map(is_bare, clauses)):
        # After "shall I look for something else?", a yes or a no is no verdict.
        for clause in clauses:
            clause.act = Act.OFFER if clause.has("consent") else Act.CHAT
    commands = _commands(text, clauses, context, domain) or [small_talk(tokens, domain.lexicon)]
    named = _with_names(text, tokens, domain)
    return commands, named if named != text else with_subject(text, context.history, domain.lexicon)


def _commands(text: str, clauses: Sequence[Clause], context: ReadingContext, domain: Domain) -> list[Command]:
    restarts = [Command(verb=verbs.VERB_RESTART, said=each.said) for each in clauses if each.has("restart")][:1]
    kept = replace(context, state=DialogueState(), current=[]) if restarts else context
    requests = read_requests(clauses, kept, domain)
    states_something = any(each.verb != verbs.VERB_NEXT for each in requests)
    requests += [
        Command(verb=verbs.VERB_MORE, said=clause.said)
        for clause in clauses
        if clause.act in (Act.PREFER, Act.OFFER) and not clause.has("restart")
        if clause.act == Act.OFFER or (not states_something and _asks_for_items(clause, domain))
    ][:1]
    others = [*_questions(text, clauses, context, domain), *_for_the_business(text, clauses)]
    states_preference = INTENT_PROVIDE_PREFERENCE in intents_of([*requests, *others])
    asks_for_items = states_preference or any(each.verb == verbs.VERB_MORE for each in requests)
    asks_for_more = bool(restarts or requests or others)
    verdicts = verdicts_in(clauses, context, asks_for_more=asks_for_more, asks_for_items=asks_for_items)
    return [*restarts, *verdicts, *requests, *others]


def _asks_for_items(clause: Clause, domain: Domain) -> bool:
    has_noun = any(domain.keys.is_noun(token.word) for token in clause.tokens)
    return has_noun or clause.has("want", "requesting", "thing", "whichever", "addressee", "waive", "being")


def _for_the_business(text: str, clauses: Sequence[Clause]) -> list[Command]:
    commands = []
    for act, run in groupby(clauses, key=lambda clause: clause.act):
        # A task may take several clauses to tell, and each question stands for itself.
        for part in [[clause] for clause in run] if act == Act.CONSULT else [list(run)]:
            if act in _FOR_THE_BUSINESS:
                said = text[part[0].tokens[0].start : part[-1].tokens[-1].end] + "?" * part[-1].has_question_mark
                commands.append(Command(verb=_FOR_THE_BUSINESS[act], said=said))
    return commands


def _questions(text: str, clauses: Sequence[Clause], context: ReadingContext, domain: Domain) -> list[Command]:
    questions: list[Command] = []
    subject: list[str] = []
    for clause in clauses:
        if clause.act == Act.INQUIRE:
            is_follow_up = is_only_items(clause) and clause.has("propose", "and")
            repeated = _asked_again(clause, context, domain) if is_follow_up else []
            compared = context.shown if clause.has("comparing") and len(context.current) < 2 else []
            questions += repeated or questions_in(clause, text, subject or compared, domain)
        if clause.item_ids:
            others = [each for each in context.current if each not in clause.item_ids]
            subject = others if clause.act == Act.REJECT else clause.item_ids
    return questions


def _asked_again(clause: Clause, context: ReadingContext, domain: Domain) -> list[Command]:
    """ "And the second one?" asks again what was last asked."""
    commands = []
    for question in context.state.last_questions:
        text = question.text
        for item_id in question.item_ids:
            if old_name := _names([item_id], domain):
                text = text.replace(old_name, _names(clause.item_ids, domain))
        commands.append(
            Command(verb=verbs.VERB_ASK, said=clause.said, value=text, key=question.field, item_ids=clause.item_ids)
        )
    return commands


def _names(item_ids: Sequence[str], domain: Domain) -> str:
    return ", ".join(domain.items[item_id].name for item_id in item_ids if item_id in domain.items)


def _with_names(text: str, tokens: Sequence[Token], domain: Domain) -> str:
    for unit in reversed(list(units(tokens))):
        if isinstance(unit[0].claim, Reference) and (names := _names(unit[0].claim.ids, domain)):
            text = text[: unit[0].start] + names + text[unit[-1].end :]
    return text


def _excerpt(text: str, domain: Domain) -> str:
    """Of a long message, the sentences likeliest to hold its request, in their order. This bounds the work."""
    if len(text) <= _CHARACTERS_READ:
        return text
    requesting = domain.lexicon.words_of("requesting")
    pieces = list(dict.fromkeys(piece for sentence in sentences(text) for piece in _cut(sentence)))

    def promise(position: int) -> tuple[int, int]:
        words = plain_words(pieces[position])
        signs = (
            "?" in pieces[position],
            not requesting.isdisjoint(words),
            any(domain.known_values.term([word]) for word in words if domain.lexicon.is_content(word)),
        )
        return sum(signs), max(position, len(pieces) - 2 - position)

    kept, room = [], _CHARACTERS_READ
    for position in sorted(range(len(pieces)), key=promise, reverse=True):
        if len(pieces[position]) < room:
            kept.append(position)
            room -= len(pieces[position]) + 1
    return "\n".join(pieces[position] for position in sorted(kept))


def _cut(sentence: str) -> list[str]:
    return wrap(sentence, _LONGEST_SENTENCE) if len(sentence) > _LONGEST_SENTENCE else [sentence]
