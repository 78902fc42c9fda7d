"""Takes the turn that a request stands for, once, and stops it if the client leaves."""

import logging
from collections.abc import AsyncGenerator
from contextlib import aclosing

from opentelemetry.context import Context as Trace

from kibitz.contracts.v1.resent_rpc import ResentClient
from kibitz.contracts.v1.state_pb2 import SubmitRequest, TurnRef
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_CANCELLED, TURN_STATUS_PENDING, TURN_STATUS_REPLIED, Outcome, Turn
from kibitz.gateway.commands.command import Command
from kibitz.gateway.commands.following import follow_message
from kibitz.gateway.commands.registry import command_in
from kibitz.gateway.http.context import Context
from kibitz.gateway.http.openai.request import Caller
from kibitz.gateway.http.openai.submission import Submission
from kibitz.shared.errors import ForbiddenError, InvalidInputError, KibitzError, NotFoundError
from kibitz.shared.markdown import escape
from kibitz.shared.runtime import Runtime
from kibitz.shared.turns.following import Piece, Turns
from kibitz.shared.turns.resent import AbridgedHistoryError
from kibitz.shared.turns.submission import turn_id_of

log = logging.getLogger(__name__)

Updates = AsyncGenerator[Turn | Piece, None]
"""As `Turns.follow` gives them."""

# The others keep something for a person, and an anonymous chat may pass to anyone who types the same words.
_ANONYMOUS_COMMANDS = ("help", "state", "reset", "agent")


def answered(outcome: Outcome) -> list[Turn | Piece]:
    """The updates that end an answer that is no turn."""
    return [Piece(outcome.text), Turn(status=TURN_STATUS_REPLIED, outcome=outcome)]


async def converse(context: Context, submission: Submission, caller: Caller, trace: Trace) -> Updates:
    runtime = context.runtime
    request = submission.request(abridged=not caller.is_retrying)
    if command := command_in(request.message.text):
        for update in await _run(command, context, submission.request(abridged=False), caller):
            yield update
        return

    turns, own_id = Turns(runtime), turn_id_of(request)
    updates = turns.follow(request, trace)
    if caller.is_retrying:
        before = (await runtime.client(ResentClient).locate(request.resent)).asked_before
        if before.status == TURN_STATUS_CANCELLED:
            request.resent.repeats_turn_id = before.id
        elif before.id:
            # With no name on it, the turn may be that of someone else who typed the same.
            updates, own_id = turns.follow_stored(before.id), before.id if caller.user or caller.chat else ""
    update = None
    try:
        try:
            update = await anext(updates)
        except AbridgedHistoryError:
            updates = turns.follow(submission.request(abridged=False), trace)
            update = await anext(updates)
        async with aclosing(updates):
            yield update
            async for update in updates:
                yield update
    finally:
        if own_id and (isinstance(update, Piece) or (update and update.status == TURN_STATUS_PENDING)):
            runtime.spawn(_cancel(runtime, own_id))


async def _run(command: Command, context: Context, request: SubmitRequest, caller: Caller) -> list[Turn | Piece]:
    if not caller.user and command.name not in _ANONYMOUS_COMMANDS:
        refusal = f"`/{command.name}` needs to know who you are, and this client names no user."
        return [Turn(), *answered(Outcome(text=refusal))]
    await context.runtime.agents.current(request.room.agent)
    location = await context.runtime.client(ResentClient).locate(request.resent)
    if location.HasField("room"):
        request.resent.new_room.CopyFrom(request.room)
        request.room.CopyFrom(location.room)
        request.message.user = location.room.owner
    try:
        return [update async for update in follow_message(context.runtime, request, context.agent_names)]
    except (InvalidInputError, NotFoundError, ForbiddenError) as error:
        return [Turn(), *answered(Outcome(text=escape(str(error))))]


async def _cancel(runtime: Runtime, turn_id: str) -> None:
    try:
        await runtime.client(StateClient).cancel(TurnRef(id=turn_id))
    except KibitzError as error:
        log.warning("Turn %s goes on, though its client has left: %s", turn_id, error)
