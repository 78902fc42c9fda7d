"""Every service in this process, for a command or a program that wants to talk to agents."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from kibitz.cli.services import SERVICES, running
from kibitz.cli.sources import AgentSource, load_sources
from kibitz.contracts.v1.agent_pb2 import AgentRef
from kibitz.gateway.publisher import OnProgress, Publisher
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.runtime import Host
from kibitz.shared.platform.settings import Settings

Publish = Callable[[AgentSource, Runtime], Awaitable[AgentRef]]


@asynccontextmanager
async def serving(
    settings: Settings,
    sources: Sequence[AgentSource],
    on_progress: OnProgress | None = None,
    publish: Publish = AgentSource.start,
) -> AsyncIterator[Runtime]:
    """Gives a gateway's runtime, once the agents are indexed."""
    async with Host.open(settings) as host, running(host, SERVICES), Runtime("terminal", host) as runtime:
        for source in sources:
            await Publisher(runtime).prepare(await publish(source, runtime), on_progress)
        yield runtime


@asynccontextmanager
async def embedded(settings: Settings, paths: Sequence[Path]) -> AsyncIterator[Runtime]:
    async with serving(settings, await asyncio.to_thread(load_sources, paths)) as runtime:
        yield runtime
