"""Takes in what was said while the bot was not listening."""

import logging
from collections.abc import Sequence

from kibitz.contracts.stored.v1.command_pb2 import VERB_DROP, VERB_REJECT
from kibitz.contracts.stored.v1.dialogue_state_pb2 import DialogueState
from kibitz.contracts.stored.v1.message_pb2 import ROLE_USER, Utterance
from kibitz.contracts.v1.intent_pb2 import UnderstandRequest
from kibitz.contracts.v1.intent_rpc import IntentClient
from kibitz.contracts.v1.retrieval_pb2 import AssessResult
from kibitz.contracts.v1.retrieval_rpc import RetrievalClient
from kibitz.contracts.v1.turn_pb2 import TurnContext
from kibitz.dialogue.catalog_moves import assess_request
from kibitz.dialogue.commands import plan_of
from kibitz.dialogue.updates import after_request, after_verdicts, copy_of
from kibitz.shared.agents.agent import CatalogSpec
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.agents.turns.commands import CONSTRAINING
from kibitz.shared.platform.errors import KibitzError

log = logging.getLogger(__name__)

_MAX_OVERHEARD = 20
_OVERHEARD = {*CONSTRAINING, VERB_DROP}


async def catch_up(
    runtime: Runtime, catalog: CatalogSpec, turn: TurnContext, before: DialogueState, history: Sequence[Utterance]
) -> DialogueState:
    """In a channel, what people have asked for among themselves since the bot last spoke.

    In a private chat, the part of a client's history that was said elsewhere.
    """
    brought = turn.options.sequel.unread
    if (turn.room.owner and not brought) or before.read_up_to == turn.message.id:
        return before
    state = copy_of(before)
    unread = _unread(history[-brought:], "") if brought else _unread(history, before.read_up_to)
    for message in unread[-_MAX_OVERHEARD:]:
        try:
            state = await _after(runtime, catalog, turn, state, message)
        except Exception as error:
            if isinstance(error, KibitzError) and error.retryable:
                raise
            # It stays in the history, so failing on it would fail every later turn.
            log.exception("Passed over a message that could not be read.")
    state.read_up_to = turn.message.id
    return state


async def _after(
    runtime: Runtime, catalog: CatalogSpec, turn: TurnContext, state: DialogueState, message: Utterance
) -> DialogueState:
    request = UnderstandRequest(agent=turn.agent, text=message.text, state=state, without_model=True)
    heard = (await runtime.client(IntentClient).understand(request)).commands
    plan = plan_of(each for each in heard if each.verb == VERB_REJECT or (each.verb in _OVERHEARD and each.key))
    asked = assess_request(turn.agent, state, message, plan.request)
    assessed = await runtime.client(RetrievalClient).assess(asked) if asked else AssessResult()
    return after_request(catalog, after_verdicts(state, plan), message, plan.request, assessed)


def _unread(history: Sequence[Utterance], read_up_to: str) -> list[Utterance]:
    """If the message that was read last is gone, the bot's last reply marks the place."""
    marks = [position for position, each in enumerate(history, 1) if each.id == read_up_to]
    replies = [position for position, each in enumerate(history, 1) if each.role != ROLE_USER and read_up_to]
    return [each for each in history[(marks or replies or [0])[-1] :] if each.role == ROLE_USER]
