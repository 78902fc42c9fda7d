"""A server that publishes one manifest, and runs only `state`."""

from contextlib import asynccontextmanager
from pathlib import Path

from kibitz.cli.services import running
from kibitz.cli.sources import AgentSource
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.runtime import Host
from kibitz.shared.platform.settings import Settings


class SyncingServer:
    manifest = ""

    def __init__(self, runtime):
        self.runtime, self.source = runtime, AgentSource(Path(self.manifest))

    @classmethod
    @asynccontextmanager
    async def started(cls):
        settings = Settings(reload_seconds=0.02)
        async with Host.open(settings) as host, running(host, ["state"]), Runtime("test", host) as runtime:
            server = cls(runtime)
            await server.source.start(runtime)
            yield server

    async def version(self):
        return await self.runtime.agents.current(self.source.name)

    async def agent(self):
        return await self.runtime.agents.get(await self.version())
