"""What to do about a message. A model never has a say in this."""

from collections.abc import Sequence
from dataclasses import dataclass

from kibitz.contracts.v1 import turn_pb2
from kibitz.contracts.v1.catalog_pb2 import Item, Question
from kibitz.contracts.v1.common_pb2 import INTENT_PROVIDE_PREFERENCE, STRENGTH_SOFT, DialogueState
from kibitz.contracts.v1.intent_pb2 import Understanding
from kibitz.contracts.v1.response_pb2 import Move
from kibitz.contracts.v1.retrieval_pb2 import AssessResult
from kibitz.shared.agents.agent import CatalogSpec

MAX_QUESTIONS = 8
MAX_ITEMS_ASKED_ABOUT = 6

# The first kind of move that a reply has names its action.
_ACTIONS = {
    "offer": turn_pb2.ACTION_RECOMMEND,
    "tell": turn_pb2.ACTION_ANSWER,
    "request": turn_pb2.ACTION_REQUEST_INFORMATION,
    "shortfall": turn_pb2.ACTION_REQUEST_INFORMATION,
    "unmeasured": turn_pb2.ACTION_ANSWER,
    "acknowledge": turn_pb2.ACTION_ACKNOWLEDGE,
    "chat": turn_pb2.ACTION_CHAT,
}


@dataclass(frozen=True)
class Plan:
    acknowledges: bool
    questions: list[Question] | None
    """Empty when the person asked about nothing that the bot knows, and None when they did not ask."""
    request: Move.Request | None
    searches: bool


def plan(catalog: CatalogSpec, state: DialogueState, understanding: Understanding, assessed: AssessResult) -> Plan:
    """Takes the state after the message."""
    questions = _answerable(understanding.questions, state)
    wants_offer = _wants_offer(understanding, assessed, busy=bool(questions or understanding.accepted))
    request = _refusal(understanding, assessed) or (_missing(catalog, state, understanding) if wants_offer else None)
    unanswerable = bool(understanding.questions) and not wants_offer and not request
    return Plan(
        acknowledges=bool(understanding.accepted or understanding.rejected)
        or (understanding.starts_over and not wants_offer),
        questions=questions if questions or unanswerable else None,
        request=request,
        searches=wants_offer and request is None,
    )


def _answerable(questions: Sequence[Question], state: DialogueState) -> list[Question]:
    answerable = []
    for asked in questions[:MAX_QUESTIONS]:
        question = Question()
        question.CopyFrom(asked)
        compares = asked.HasField("comparison") and len(state.current) < 2
        implied = state.last_offer if compares and state.last_offer else state.current
        question.item_ids[:] = (asked.item_ids or implied)[:MAX_ITEMS_ASKED_ABOUT]
        if question.item_ids:
            answerable.append(question)
    return answerable


def _wants_offer(understanding: Understanding, assessed: AssessResult, *, busy: bool) -> bool:
    """While the person is `busy` with items that they have, only a firm new demand brings others."""
    if assessed.unmeasured and not (assessed.bounds or understanding.changes or understanding.wishes):
        return False
    if understanding.wants_offer or assessed.bounds:
        return True
    if busy:
        firm = any(change.constraint.strength != STRENGTH_SOFT for change in understanding.changes)
        return firm and not understanding.accepted and INTENT_PROVIDE_PREFERENCE in understanding.intents
    return bool(understanding.changes or understanding.wishes) or INTENT_PROVIDE_PREFERENCE in understanding.intents


def _refusal(understanding: Understanding, assessed: AssessResult) -> Move.Request | None:
    for assessment in assessed.assessments:
        if assessment.refused:
            given = [each.constraint.value for each in understanding.changes if each.constraint.key == assessment.key]
            return Move.Request(keys=[assessment.key], question=assessment.reply, refused_values=given)
    return None


def _missing(catalog: CatalogSpec, state: DialogueState, understanding: Understanding) -> Move.Request | None:
    settled = {*state.waived_keys, *(constraint.key for constraint in state.constraints)}
    for requirement in catalog.required:
        if settled.isdisjoint(requirement.keys):
            return Move.Request(keys=requirement.keys, question=requirement.question)
    if not (settled or state.wishes or understanding.wants_offer):
        return Move.Request()
    return None


def action_of(moves: Sequence[Move]) -> turn_pb2.Action:
    kinds = {move.WhichOneof("kind") for move in moves}
    return next(action for kind, action in _ACTIONS.items() if kind in kinds)


def items_of(moves: Sequence[Move]) -> list[Item]:
    """What the reply offers or, if it offers nothing, what it answers about: each item once, with all its evidence."""
    if offered := [item for move in moves for item in move.offer.items]:
        return offered
    items: dict[str, Item] = {}
    for item in (item for move in moves for answer in move.tell.answers for item in answer.items):
        if (merged := items.get(item.id)) is None:
            items[item.id] = Item.FromString(item.SerializeToString())
            continue
        merged.evidence.extend([quote for quote in item.evidence if quote not in merged.evidence])
        merged.facts.extend([fact for fact in item.facts if fact not in merged.facts])
    return list(items.values())
