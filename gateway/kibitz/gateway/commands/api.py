"""For the APIs, which return a command's answer in the shape of a turn."""

from collections.abc import AsyncGenerator, Sequence

from opentelemetry.context import Context

from kibitz.contracts.stored.v1.turn_pb2 import Outcome
from kibitz.contracts.v1.state_pb2 import SubmitRequest
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_REPLIED, Turn
from kibitz.gateway.commands.command import ChatCommand, Invocation
from kibitz.gateway.commands.registry import command_in, run_command
from kibitz.gateway.turns.client import Delta, TurnClient
from kibitz.shared.agents.runtime import Runtime


def follow_message(
    runtime: Runtime,
    request: SubmitRequest,
    agent_names: Sequence[str],
    parent: Context | None = None,
    *,
    creator: bool = False,
) -> AsyncGenerator[Turn | Delta, None]:
    """Like `TurnClient.follow`, for a message that may be a command."""
    if command := command_in(request.message.text):
        return _follow_command(command, runtime, request, agent_names, creator)
    return TurnClient(runtime).follow(request, parent)


async def _follow_command(
    command: ChatCommand, runtime: Runtime, request: SubmitRequest, agent_names: Sequence[str], creator: bool
) -> AsyncGenerator[Turn | Delta, None]:
    answer = await run_command(
        command, runtime, request, agent_names, creator=creator, in_public=not request.room.owner
    )
    turn = answer.turn
    if turn is None:
        outcome = Outcome(text=answer.text, state=await Invocation(runtime, request, "").state())
        if answer.download:
            name, content = answer.download
            outcome.blocks.add(tag="file", attributes={"name": name}, text=content.decode())
        turn = Turn(room=request.room, message=request.message, status=TURN_STATUS_REPLIED, outcome=outcome)
    yield turn
    yield Delta(answer.text)
    yield turn
