"""`kibitz dataset`."""

from collections.abc import AsyncIterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from kibitz.shared.agents.runtime import Runtime
    from kibitz.shared.platform.settings import Settings

_TURNS_AT_ONCE = 50


def dataset(
    agents: Annotated[
        list[str] | None, typer.Argument(metavar="[AGENT]...", help="By name. Every agent that opts in, if left out.")
    ] = None,
) -> None:
    """Print turns that used tags or tools, for fine-tuning. It is chat JSONL, of agents with `dataset: true`."""
    import asyncio

    from kibitz.cli.environment import log_to_file, read_settings

    settings = read_settings()
    log_to_file(settings)
    count = asyncio.run(_export(settings, agents or []))
    typer.echo(f"Turns exported: {count}", err=True)


async def _export(settings: "Settings", names: Sequence[str]) -> int:
    from kibitz.cli.services import running
    from kibitz.shared.agents.runtime import Runtime
    from kibitz.shared.platform.runtime import Host

    count = 0
    own_services = [] if settings.nats_url else ["state"]
    async with Host.open(settings) as host, running(host, own_services), Runtime("terminal", host) as runtime:
        for name in await _opted_in(runtime, names):
            async for chat in _chats(runtime, name):
                typer.echo(chat.encode())
                count += 1
    return count


async def _opted_in(runtime: "Runtime", names: Sequence[str]) -> list[str]:
    from kibitz.shared.platform.errors import InvalidInputError

    refs = [await runtime.agents.current(name) for name in dict.fromkeys(names)] or await runtime.agents.in_service()
    willing = [ref.name for ref in refs if (await runtime.agents.get(ref)).dataset]
    if refusing := [name for name in names if name not in willing]:
        raise InvalidInputError(f"{refusing[0]} has not opted in. Its manifest needs `dataset: true`.")
    if not willing:
        raise InvalidInputError("No agent has opted in. Put `dataset: true` in a manifest, and later turns are kept.")
    return willing


async def _chats(runtime: "Runtime", agent: str) -> AsyncIterator[str]:
    from kibitz.contracts.stored.v1.steps_pb2 import Transcript
    from kibitz.contracts.v1.state_pb2 import ListTurnsRequest
    from kibitz.contracts.v1.state_rpc import StateClient
    from kibitz.shared.agents.turns.transcripts import may_be_exported, transcript_step

    step = transcript_step(agent)
    request = ListTurnsRequest(agent=agent, limit=_TURNS_AT_ONCE, after_id="", step_prefix=step)
    while page := (await runtime.client(StateClient).list_turns(request)).turns:
        for recorded in page:
            if step in recorded.steps and may_be_exported(recorded.turn.room):
                yield Transcript.FromString(recorded.steps[step]).chat_json
        request.after_id = page[-1].turn.id
