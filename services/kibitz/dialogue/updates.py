"""The dialogue state after a message, and after a reply. No function here changes its arguments."""

from collections.abc import Iterable, MutableSequence, Sequence

from kibitz.contracts.v1.catalog_pb2 import Relaxation
from kibitz.contracts.v1.common_pb2 import OPERATOR_NOT, DialogueState, Utterance
from kibitz.contracts.v1.intent_pb2 import CHANGE_REMOVE, Understanding
from kibitz.contracts.v1.response_pb2 import Move
from kibitz.contracts.v1.retrieval_pb2 import AssessResult
from kibitz.dialogue.constraints import ConstraintEditor, defaults
from kibitz.shared.agents.agent import Agent, CatalogSpec
from kibitz.shared.language import fold

MAX_WISHES = 8
MAX_LISTED_ITEMS = 1000


def handed_to(before: DialogueState, agent: Agent, delegate: str = "") -> DialogueState:
    """All outlasts a visit to an agent with no catalog. Another catalog keeps the constraints it has keys for."""
    state, catalog = copy_of(before), agent.catalog
    if catalog and before.catalog_owner != agent.name:
        kept = [each for each in before.constraints if each.speaker and catalog.constraint(each.key)]
        unset = [each for each in defaults(catalog) if all(each.key != other.key for other in kept)]
        state = DialogueState(
            constraints=unset + kept, notes=before.notes, read_up_to=before.read_up_to, catalog_owner=agent.name
        )
    state.delegate = delegate
    return state


def started_over(catalog: CatalogSpec, before: DialogueState) -> DialogueState:
    return DialogueState(
        constraints=defaults(catalog),
        delegate=before.delegate,
        read_up_to=before.read_up_to,
        catalog_owner=before.catalog_owner,
    )


def focused(before: DialogueState, understanding: Understanding) -> DialogueState:
    """With the items that the message is about as the current ones, rejected or not."""
    state = copy_of(before)
    asked_about = [item for question in understanding.questions for item in question.item_ids]
    if named := [*understanding.accepted, *asked_about] or understanding.mentioned:
        state.current[:] = dict.fromkeys(named)
    return state


def after_message(
    catalog: CatalogSpec,
    before: DialogueState,
    message: Utterance,
    understanding: Understanding,
    assessed: AssessResult,
) -> DialogueState:
    state = focused(before, understanding)
    ConstraintEditor(catalog, state, message).apply(understanding.changes, assessed)

    if _topic(catalog, before) - _topic(catalog, state) and _topic(catalog, state) - _topic(catalog, before):
        del state.wishes[:]
        kept = [each for each in state.constraints if not each.relative or each.source_message_id == message.id]
        del state.constraints[:]
        state.constraints.extend(kept)
    excluded = {fold(constraint.value) for constraint in state.constraints if constraint.operator == OPERATOR_NOT}
    excluded |= {fold(each.constraint.value) for each in understanding.changes if each.change == CHANGE_REMOVE}
    state.wishes[:] = [wish for wish in state.wishes if fold(wish) not in excluded]
    _append(state.wishes, understanding.wishes, MAX_WISHES)

    _discard(state.rejected, understanding.accepted)
    _append(state.accepted, understanding.accepted, MAX_LISTED_ITEMS)
    _discard(state.accepted, understanding.rejected)
    _append(state.rejected, understanding.rejected, MAX_LISTED_ITEMS)
    if understanding.rejected and not understanding.questions:
        _discard(state.current, understanding.rejected)
        if not state.current:
            state.current[:] = [item for item in state.last_offer if item not in state.rejected]
    return state


def after_reply(before: DialogueState, moves: Sequence[Move]) -> DialogueState:
    state = copy_of(before)
    for move in moves:
        match move.WhichOneof("kind"):
            case "offer":
                offered = [item.id for item in move.offer.items]
                state.current[:] = state.last_offer[:] = offered
                _append(state.recommended, offered, MAX_LISTED_ITEMS)
                del state.awaited_keys[:]
            case "request":
                state.awaited_keys[:] = move.request.keys
            case "shortfall":
                state.awaited_keys[:] = [key for each in move.shortfall.relaxations[:1] for key in _keys(each, state)]
                if still_fitting := [item.id for item in move.shortfall.already_offered]:
                    state.current[:] = still_fitting
                    # "The second one" keeps its meaning while the reply names only items of that same offer.
                    if not set(still_fitting) <= set(state.last_offer):
                        state.last_offer[:] = still_fitting
            case "acknowledge":
                del state.awaited_keys[:]
    return state


def _keys(relaxation: Relaxation, state: DialogueState) -> list[str]:
    """Keys that must go together are named as one: "colour and price"."""
    held = dict.fromkeys(each.key for each in state.constraints)
    return [relaxation.key] if relaxation.key in held else [key for key in held if f" {key} " in f" {relaxation.key} "]


def _topic(catalog: CatalogSpec, state: DialogueState) -> set[str]:
    """The values that say what kind of thing is wanted. Wishes made for one kind lapse with it."""
    keys = {key for spec in catalog.filters if spec.type in ("word_in", "exact_word") for key in spec.keys}
    return {fold(each.value) for each in state.constraints if each.key in keys and each.operator != OPERATOR_NOT}


def copy_of(state: DialogueState) -> DialogueState:
    return DialogueState.FromString(state.SerializeToString())


def _append(values: MutableSequence[str], more: Iterable[str], limit: int) -> None:
    values[:] = list(dict.fromkeys([*values, *more]))[-limit:]


def _discard(values: MutableSequence[str], unwanted: Sequence[str]) -> None:
    values[:] = [value for value in values if value not in unwanted]
