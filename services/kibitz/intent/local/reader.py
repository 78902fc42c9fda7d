"""Reads one message, from its words to an `Understanding`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from kibitz.contracts.v1.catalog_pb2 import Question
from kibitz.contracts.v1.common_pb2 import (
    INTENT_INQUIRE,
    INTENT_PROVIDE_PREFERENCE,
    INTENT_REJECT,
    ROLE_USER,
    DialogueState,
)
from kibitz.contracts.v1.intent_pb2 import Understanding
from kibitz.intent.context import Context
from kibitz.intent.domain.classifier import Act
from kibitz.intent.domain.domain import Domain
from kibitz.intent.local.acts import decide_acts
from kibitz.intent.local.clauses import Clause, split_clauses
from kibitz.intent.local.excerpt import excerpt
from kibitz.intent.local.marking import mark
from kibitz.intent.local.preferences import read_preferences
from kibitz.intent.local.questions import is_only_items, questions_in
from kibitz.intent.local.verdicts import add_verdicts, is_bare
from kibitz.intent.tokens import Reference, Token, units

_MOST_CLAUSES = 30
_MOST_QUESTIONS = 8


@dataclass(frozen=True)
class Reading:
    text: str
    """The message, or the part that was read of a very long one."""
    clauses: Sequence[Clause]
    understanding: Understanding


def read(message: str, context: Context, domain: Domain) -> Reading:
    """Blocks while it encodes."""
    text = excerpt(message, domain)
    tokens = mark(text, context, domain)
    clauses = split_clauses(tokens)
    del clauses[_MOST_CLAUSES // 2 : -_MOST_CLAUSES // 2]
    decide_acts(clauses, context, domain)
    _answer_offer_to_go_on(clauses, context, domain)
    return Reading(text, clauses, interpret(text, clauses, context, domain))


def interpret(text: str, clauses: Sequence[Clause], context: Context, domain: Domain) -> Understanding:
    """What clauses mean together, once each has its act."""
    understanding = Understanding(starts_over=any(clause.has("restart") for clause in clauses))
    remembered = replace(context, state=DialogueState(), current=[]) if understanding.starts_over else context
    understanding.MergeFrom(read_preferences(clauses, remembered, domain))
    requests = [clause for clause in clauses if clause.act in (Act.PREFER, Act.OFFER) and not clause.has("restart")]
    states_something = bool(understanding.changes or understanding.wishes or understanding.comparisons)
    if states_something and (requests or not any(clause.act == Act.INQUIRE for clause in clauses)):
        understanding.intents.append(INTENT_PROVIDE_PREFERENCE)
    understanding.wants_offer = any(
        clause.act == Act.OFFER or (not states_something and _asks_for_items(clause, domain)) for clause in requests
    )

    understanding.questions.extend(_questions(text, clauses, context, domain)[:_MOST_QUESTIONS])
    if understanding.questions:
        understanding.intents.append(INTENT_INQUIRE)
    add_verdicts(understanding, clauses, context)
    mentioned = [item_id for clause in clauses for item_id in clause.item_ids if item_id in domain.items]
    understanding.mentioned.extend(dict.fromkeys(mentioned))
    understanding.standalone = _with_names(text, [token for clause in clauses for token in clause.tokens], domain)
    return understanding


def _answer_offer_to_go_on(clauses: Sequence[Clause], context: Context, domain: Domain) -> None:
    """A rejection is met with "shall I look for something else?", so a yes or no after it is no verdict."""
    if not (context.state.rejected and context.history and clauses and all(map(is_bare, clauses))):
        return
    previous = _previous(context, domain).understanding
    if list(previous.intents) == [INTENT_REJECT] and not previous.wants_offer:
        for clause in clauses:
            clause.act = Act.OFFER if clause.has("consent") else Act.CHAT


def _previous(context: Context, domain: Domain) -> Reading:
    message = next((each.text for each in reversed(context.history) if each.role == ROLE_USER), "")
    return read(message, replace(context, history=()), domain)


def _asks_for_items(clause: Clause, domain: Domain) -> bool:
    has_noun = any(domain.keys.is_noun(token.word) for token in clause.tokens)
    return has_noun or clause.has("want", "requesting", "thing", "whichever", "addressee", "waive", "being")


def _questions(text: str, clauses: Sequence[Clause], context: Context, domain: Domain) -> list[Question]:
    questions: list[Question] = []
    subject: list[str] = []
    for clause in clauses:
        if clause.act == Act.INQUIRE:
            is_follow_up = is_only_items(clause) and clause.has("propose", "and")
            repeated = _previous_questions(clause.item_ids, context, domain) if is_follow_up else []
            compared = context.shown if clause.has("comparing") and len(context.current) < 2 else []
            questions += repeated or questions_in(clause, text, subject or compared, domain)
        if clause.item_ids:
            is_turned_down = clause.act == Act.REJECT
            subject = (
                [each for each in context.current if each not in clause.item_ids] if is_turned_down else clause.item_ids
            )
    return questions


def _previous_questions(item_ids: Sequence[str], context: Context, domain: Domain) -> list[Question]:
    """ "And the second one?" asks again what was last asked."""
    reading = _previous(context, domain)
    tokens = [token for clause in reading.clauses for token in clause.tokens]
    old_names = [
        reading.text[unit[0].start : unit[-1].end] for unit in units(tokens) if isinstance(unit[0].claim, Reference)
    ]
    questions = [each for each in reading.understanding.questions if not each.HasField("comparison")]
    for question in questions:
        question.item_ids[:] = item_ids
        for name in old_names:
            question.text = question.text.replace(name, _names(item_ids, domain))
    return questions


def _names(item_ids: Sequence[str], domain: Domain) -> str:
    return ", ".join(domain.items[item_id].name for item_id in item_ids if item_id in domain.items)


def _with_names(text: str, tokens: Sequence[Token], domain: Domain) -> str:
    for unit in reversed(list(units(tokens))):
        if isinstance(unit[0].claim, Reference) and (names := _names(unit[0].claim.ids, domain)):
            text = text[: unit[0].start] + names + text[unit[-1].end :]
    return text
