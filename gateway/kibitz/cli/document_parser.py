"""Parses the documents of a sync in a worker process, once the server has turns that a thread would slow down."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.authoring.knowledge.copies import DocumentCopy
from kibitz.shared.platform.workers.processes import TooHeavyError

Work = Callable[[], DocumentCopy]


class DocumentParser:
    def __init__(self, agent: str) -> None:
        self._agent = agent
        self._server: tuple[Runtime, asyncio.AbstractEventLoop] | None = None

    def use_workers(self, runtime: Runtime) -> None:
        self._server = runtime, asyncio.get_running_loop()

    def parse(self, work: Work) -> DocumentCopy:
        """Blocks the thread of the sync."""
        if self._server:
            runtime, loop = self._server
            if copy := asyncio.run_coroutine_threadsafe(self._spawned(runtime, work), loop).result():
                return copy
        return work()

    async def _spawned(self, runtime: Runtime, work: Work) -> DocumentCopy | None:
        """As a task of the runtime, it is cancelled before the workers close."""
        return await runtime.spawn(self._in_worker(runtime, work))

    async def _in_worker(self, runtime: Runtime, work: Work) -> DocumentCopy | None:
        """None if it needs more than a stranger's upload gets. What `kibitz check` reads, a server must read too."""
        with suppress(TooHeavyError):
            return await runtime.workers.long_jobs.run(f"sync of {self._agent}", work)
        return None
