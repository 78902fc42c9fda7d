"""Every service in this process, for a command or a program that wants to talk to agents."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from kibitz.cli.services import SERVICES, running
from kibitz.cli.sources import Source, load_sources
from kibitz.shared.agents.publisher import OnProgress, Publisher
from kibitz.shared.runtime import Host, Runtime
from kibitz.shared.settings import Settings


@asynccontextmanager
async def serving(
    settings: Settings, sources: Sequence[Source], on_progress: OnProgress | None = None
) -> AsyncIterator[Runtime]:
    """Gives a gateway's runtime, once the agents are indexed."""
    async with Host.open(settings) as host, running(host, SERVICES), Runtime("terminal", host) as runtime:
        publisher = Publisher(runtime)
        for source in sources:
            await publisher.prepare(await publisher.publish(source.bundle), on_progress)
        yield runtime


@asynccontextmanager
async def embedded(settings: Settings, paths: Sequence[Path]) -> AsyncIterator[Runtime]:
    async with serving(settings, await asyncio.to_thread(load_sources, paths)) as runtime:
        yield runtime
