"""Submits a request's message as a turn or a command. A retried request follows its first turn."""

from opentelemetry.context import Context

from kibitz.contracts.stored.v1.turn_pb2 import Outcome
from kibitz.contracts.v1.client_history_rpc import ClientHistoryClient
from kibitz.contracts.v1.state_pb2 import SubmitRequest
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_CANCELLED, TURN_STATUS_REPLIED, Turn
from kibitz.gateway.commands.api import follow_message
from kibitz.gateway.commands.command import ChatCommand
from kibitz.gateway.commands.registry import command_in
from kibitz.gateway.http.context import GatewayContext
from kibitz.gateway.http.openai.request import Caller
from kibitz.gateway.http.openai.submission import PrebuiltSubmission, Submission
from kibitz.gateway.turns.cleanup import cancel_on_disconnect
from kibitz.gateway.turns.client import Delta, TurnClient, Updates
from kibitz.shared.language.markdown import escape
from kibitz.shared.platform.errors import ForbiddenError, InvalidInputError, NotFoundError

# The others keep something for a person, and an anonymous chat may pass to anyone who types the same words.
_ANONYMOUS_COMMANDS = ("help", "state", "reset", "agent")


def reply_updates(outcome: Outcome) -> list[Turn | Delta]:
    """The last updates of a reply that is not stored as a turn."""
    return [Delta(outcome.text), Turn(status=TURN_STATUS_REPLIED, outcome=outcome)]


async def follow_submission(
    context: GatewayContext, submission: Submission | PrebuiltSubmission, caller: Caller, trace: Context
) -> Updates:
    runtime = context.runtime
    if command := command_in(submission.text):
        return _run(command, context, submission.request(abridged=False), caller)
    request = submission.request(abridged=not caller.is_retrying)
    if caller.is_retrying:
        before = (await runtime.client(ClientHistoryClient).locate(request.client_history)).asked_before
        if before.status == TURN_STATUS_CANCELLED:
            request.client_history.repeats_turn_id = before.id
        elif before.id:
            updates = TurnClient(runtime).follow_stored(before.id)
            # With no name on it, the turn may be that of someone else who typed the same.
            return cancel_on_disconnect(runtime, updates) if caller.person else updates
    updates = TurnClient(runtime).follow(request, trace, whole=lambda: submission.request(abridged=False))
    return cancel_on_disconnect(runtime, updates)


async def _run(command: ChatCommand, context: GatewayContext, request: SubmitRequest, caller: Caller) -> Updates:
    """A mistyped command gets a reply, because a front end shows an error as if the server had failed."""
    await context.agent(request.room.agent)
    location = await context.runtime.client(ClientHistoryClient).locate(request.client_history)
    if location.HasField("room"):
        request.client_history.new_room.CopyFrom(request.room)
        request.room.CopyFrom(location.room)
        request.message.user, request.parent_id = location.room.owner, location.turn_id
    try:
        if not caller.user and command.name not in _ANONYMOUS_COMMANDS:
            raise ForbiddenError(f"/{command.name} needs to know who you are, and this client names no user.")
        updates = [update async for update in follow_message(context.runtime, request, context.agent_names)]
    except (ForbiddenError, InvalidInputError, NotFoundError) as error:
        updates = [Turn(), *reply_updates(Outcome(text=escape(str(error))))]
    for update in updates:
        yield update
