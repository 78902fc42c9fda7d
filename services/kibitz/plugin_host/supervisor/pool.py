"""The workers of one plugin, module or MCP server. Each takes one request at a time, so a crash fails only one."""

import asyncio
import logging
import time
from contextlib import AsyncExitStack, suppress
from urllib.parse import quote
from weakref import WeakValueDictionary

from kibitz.plugin_host.protocol import RelistRequest, StartRequest, ToolRequest, ToolSpec, WorkerReply, WorkerRequest
from kibitz.plugin_host.secrets import Secrets
from kibitz.plugin_host.supervisor.process import QueryHandler, WorkerProcess
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.agents.tools import McpServer
from kibitz.shared.platform.bus.deadline import deadline
from kibitz.shared.platform.errors import KibitzError
from kibitz.shared.plugins import ToolError
from kibitz.shared.plugins.templates import fill

log = logging.getLogger(__name__)

START_SECONDS = 60
LISTING_SECONDS = 20
WAIT_SECONDS = 120
RETRY_SECONDS = 10
RELIST_SECONDS = 60
RELIST_WAIT_SECONDS = 2
IDLE_SECONDS = 3600
MAX_WORKERS = 4
_LOGGED_CHARACTERS = 2000


class WorkerPool:
    def __init__(self, runtime: Runtime, start: StartRequest, variables: tuple[str, ...], secrets: Secrets) -> None:
        self.name = start.name
        self.last_used = runtime.clock()
        self._runtime = runtime
        self._start = start
        self._variables = variables
        self._secrets = secrets
        self._processes: set[WorkerProcess] = set()
        self._idle: list[WorkerProcess] = []
        self._slots = asyncio.Semaphore(1)
        # A person's other calls wait here, and not ahead of everyone else's.
        self._shares: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._share_size = 1
        self._specs: list[ToolSpec] | None = None
        self._first_start: asyncio.Task[None] | None = None
        self._failure = ""
        self._failed_at = 0.0
        self._listed_at = 0.0
        self._relisting: asyncio.Task[None] | None = None
        self._wait_until = 0.0
        self.notice = ""
        """Why the list of an MCP server's tools may be out of date."""

    async def specs(self) -> list[ToolSpec]:
        """Only the first attempt to start is waited for, so that a broken plugin does not slow every turn."""
        self.last_used = self._runtime.clock()
        is_due = self.last_used > self._failed_at + RETRY_SECONDS
        if self._first_start is None or (self._specs is None and self._first_start.done() and is_due):
            self._first_start = self._runtime.spawn(self._start_first())
        if not self._failure:
            await asyncio.shield(self._first_start)
        if self._specs is None:
            raise ToolError(self._failure)
        return self._specs

    async def refresh(self, *, always: bool) -> None:
        """Lists an MCP server's tools again if due. A server that is busy, slow or down keeps its last list."""
        if not (self._start.server and self._specs is not None):
            return
        now = self._runtime.clock()
        if self._relisting is None or self._relisting.done():
            due_at = self._failed_at + RETRY_SECONDS if self.notice else self._listed_at + RELIST_SECONDS
            is_due, is_ready = always or now > due_at, bool(self._idle and not self.notice)
            if not (is_due or is_ready):
                return
            self._relisting = self._runtime.spawn(self._relist(RelistRequest(always=is_due, seconds=LISTING_SECONDS)))
            self._wait_until = time.monotonic() + (RELIST_WAIT_SECONDS if always or is_ready else 0)
        await asyncio.wait([self._relisting], timeout=max(self._wait_until - time.monotonic(), 0))

    async def ask(self, request: ToolRequest, seconds: float, answer: QueryHandler) -> WorkerReply:
        await self.specs()
        share = self._shares.setdefault(request.context.user, asyncio.Semaphore(self._share_size))
        async with AsyncExitStack() as held:
            async with deadline(WAIT_SECONDS, f"Waiting for {self.name} to be free"):
                await held.enter_async_context(share)
                await held.enter_async_context(self._slots)
            return await self._send(request, seconds, answer)

    async def close(self) -> None:
        await asyncio.gather(*map(self._end, list(self._processes)))

    async def _start_first(self) -> None:
        try:
            self._idle.append(await self._start_process())
        except KibitzError as error:
            self._failure = self._record_failure(error)
            return
        # A listener, or an MCP server that we started, may keep state in memory, so it gets only one process.
        has_state = any(spec.follows_sessions for spec in self._specs or ())
        if not has_state and not (self._start.server and self._start.server.command):
            self._slots, self._share_size = asyncio.Semaphore(MAX_WORKERS), MAX_WORKERS // 2

    async def _relist(self, request: RelistRequest) -> None:
        try:
            async with self._slots:
                reply = await self._send(request, 2 * request.seconds)
            if reply.failed:
                raise ToolError(f"“{self.name}” did not list its tools. {reply.text}")
        except KibitzError as error:
            self.notice = self._record_failure(error)

    def _record_failure(self, error: KibitzError) -> str:
        self._failed_at = self._runtime.clock()
        log.warning("%s", message := self._secrets.hide(str(error))[:_LOGGED_CHARACTERS])
        return message

    async def _send(self, request: WorkerRequest, seconds: float, answer: QueryHandler | None = None) -> WorkerReply:
        process = await self._free_process()
        reply = await self._exchange(process, request, seconds, answer)
        self._idle.append(process)
        return reply

    async def _free_process(self) -> WorkerProcess:
        while self._idle:
            if (process := self._idle.pop()).is_alive:
                return process
            await self._end(process)
        return await self._start_process()

    async def _start_process(self) -> WorkerProcess:
        try:
            server = self._start.server and self._with_secret(self._start.server)
            process = await WorkerProcess.spawn({name: self._secrets.require(name) for name in self._variables})
            self._processes.add(process)
            start = self._start.model_copy(update={"folder": process.folder, "server": server})
            reply = await self._exchange(process, start, START_SECONDS)
            if reply.failed:
                await self._end(process)
                raise ToolError(reply.text)
        except (KibitzError, OSError) as error:
            raise ToolError(f"“{self.name}” did not start. {error}") from error
        return process

    def _with_secret(self, server: McpServer) -> McpServer:
        key = self._secrets.require(server.appkey) if server.appkey else ""
        headers = {name: fill(value, lambda _: key) for name, value in server.headers.items()}
        return server.model_copy(update={"url": fill(server.url, lambda _: quote(key, safe="")), "headers": headers})

    async def _exchange(
        self, process: WorkerProcess, request: WorkerRequest, seconds: float, answer: QueryHandler | None = None
    ) -> WorkerReply:
        try:
            async with deadline(seconds, "The tool"):
                reply = await process.exchange(request, answer)
        except BaseException:
            await asyncio.shield(self._end(process))
            raise
        finally:
            if output := self._secrets.hide(process.take_output())[-_LOGGED_CHARACTERS:]:
                # Once it has started, what it prints may be a person's words.
                level = logging.INFO if isinstance(request, StartRequest) else logging.DEBUG
                log.log(level, "%s printed: %s", self.name, output)
        if reply.specs is not None:
            self._specs, self._listed_at, self.notice = reply.specs, self._runtime.clock(), ""
        if reply.traceback:
            log.warning("%s failed:\n%s", self.name, self._secrets.hide(reply.traceback)[-_LOGGED_CHARACTERS:])
        return reply

    async def _end(self, process: WorkerProcess) -> None:
        with suppress(KeyError):
            self._processes.remove(process)
            await process.end()


class WorkerPools:
    """Keyed by content, so that a new version of an agent keeps the workers of the plugins that did not change."""

    def __init__(self, runtime: Runtime, secrets: Secrets) -> None:
        self._runtime = runtime
        self._secrets = secrets
        self._pools: dict[tuple[str, str, tuple[str, ...]], WorkerPool] = {}

    def get(self, agent: str, start: StartRequest, variables: tuple[str, ...]) -> WorkerPool:
        key = (agent, start.model_dump_json(), variables)
        if key not in self._pools:
            self._pools[key] = WorkerPool(self._runtime, start, variables, self._secrets)
        return self._pools[key]

    async def close_idle(self) -> None:
        oldest = self._runtime.clock() - IDLE_SECONDS
        idle = [self._pools.pop(key) for key, pool in list(self._pools.items()) if pool.last_used < oldest]
        await asyncio.gather(*(pool.close() for pool in idle))

    async def aclose(self) -> None:
        await asyncio.gather(*(pool.close() for pool in self._pools.values()))
