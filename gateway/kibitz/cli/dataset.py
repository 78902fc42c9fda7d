"""`kibitz dataset`: recorded turns as chat JSONL, for fine-tuning."""

from collections.abc import AsyncIterator, Sequence

import typer

from kibitz.cli.environment import log_to_file
from kibitz.cli.services import terminal_runtime
from kibitz.contracts.stored.v1.steps_pb2 import Transcript
from kibitz.contracts.v1.state_pb2 import ListTurnsRequest
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.agents.turns.transcripts import may_be_exported, transcript_step
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.platform.settings import Settings

_TURNS_AT_ONCE = 50


async def print_dataset(names: Sequence[str]) -> None:
    settings = Settings.read()
    log_to_file(settings)
    count = 0
    async with terminal_runtime(settings, [] if settings.nats_url else ["state"]) as runtime:
        for name in await _opted_in(runtime, names):
            async for chat in _chats(runtime, name):
                typer.echo(chat.encode())
                count += 1
    typer.echo(f"Turns exported: {count}", err=True)


async def _opted_in(runtime: Runtime, names: Sequence[str]) -> list[str]:
    refs = [await runtime.agents.current(name) for name in dict.fromkeys(names)] or await runtime.agents.in_service()
    willing = [ref.name for ref in refs if (await runtime.agents.get(ref)).dataset]
    if refusing := [name for name in names if name not in willing]:
        raise InvalidInputError(f"{refusing[0]} has not opted in. Its manifest needs `dataset: true`.")
    if not willing:
        raise InvalidInputError("No agent has opted in. Put `dataset: true` in a manifest, and later turns are kept.")
    return willing


async def _chats(runtime: Runtime, agent: str) -> AsyncIterator[str]:
    step = transcript_step(agent)
    request = ListTurnsRequest(agent=agent, limit=_TURNS_AT_ONCE, after_id="", step_prefix=step)
    while page := (await runtime.client(StateClient).list_turns(request)).turns:
        for recorded in page:
            if step in recorded.steps and may_be_exported(recorded.turn.room):
                yield Transcript.FromString(recorded.steps[step]).chat_json
        request.after_id = page[-1].turn.id
