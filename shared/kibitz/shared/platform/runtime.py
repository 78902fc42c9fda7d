"""The bus, database and workers of a process, and a service's access to them in either deployment."""

import asyncio
import contextvars
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self, TypeVar

from kibitz.contracts.rpc import Servicer
from kibitz.shared.platform.bus.bus import Bus, SomeClient
from kibitz.shared.platform.bus.endpoint import Endpoint, readable_errors
from kibitz.shared.platform.bus.local import LocalTransport
from kibitz.shared.platform.bus.transport import Transport, call_subject
from kibitz.shared.platform.database import Database, open_database
from kibitz.shared.platform.errors import KibitzError
from kibitz.shared.platform.settings import Settings
from kibitz.shared.platform.tasks import Tasks, repeat
from kibitz.shared.platform.telemetry.reporter import Reporter
from kibitz.shared.platform.telemetry.spans import current_telemetry
from kibitz.shared.platform.telemetry.tracing import Tracing
from kibitz.shared.platform.workers.pools import Workers

log = logging.getLogger(__name__)

Result = TypeVar("Result")
Clock = Callable[[], float]

CALL_RETRY_SECONDS = 20


@dataclass(frozen=True)
class Host:
    """What the services of one process share."""

    settings: Settings
    transport: Transport
    database: Database
    tracing: Tracing
    clock: Clock
    workers: Workers
    endpoints: list[Endpoint] = field(default_factory=list)
    stopping: asyncio.Event = field(default_factory=asyncio.Event)

    @cached_property
    def reporter(self) -> Reporter:
        return Reporter(self.transport, self.tracing)

    @classmethod
    @asynccontextmanager
    async def open(cls, settings: Settings, clock: Clock = time.time) -> AsyncIterator["Host"]:
        async with AsyncExitStack() as stack:
            tracing, stopping = Tracing(settings), asyncio.Event()
            stack.push_async_callback(asyncio.to_thread, tracing.flush_and_close)
            database = await stack.enter_async_context(open_database(settings))
            transport: Transport = LocalTransport()
            if settings.nats_url:
                from kibitz.shared.platform.bus.nats.transport import NatsTransport

                transport = await stack.enter_async_context(NatsTransport.open(settings.nats_url, stopping.set))
            workers = await stack.enter_async_context(Workers.open())
            host = cls(settings, transport, database, tracing, clock, workers, stopping=stopping)
            await stack.enter_async_context(host.reporter.running())
            yield host


class BaseRuntime:
    """A service's access to its process. On exit it closes, in reverse order, all that was started through it."""

    def __init__(self, service: str, host: Host) -> None:
        self.settings = host.settings
        self.database = host.database
        self.clock = host.clock
        self.workers = host.workers
        self.telemetry = host.tracing.for_service(service)
        self.metrics = host.tracing.metrics
        self.list_replicas = host.reporter.list_replicas
        self.store_spans = host.reporter.store_spans
        self.bus = Bus(host.transport, self.telemetry)
        self._host = host
        self._resources = AsyncExitStack()
        self._tasks = Tasks()

    async def __aenter__(self) -> Self:
        services = self._host.reporter.services
        services.append(self.telemetry.service)
        self._resources.callback(services.remove, self.telemetry.service)
        self._resources.push_async_callback(self.store_spans)
        await self.enter(self._tasks)
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            # Before as well as after, for this service may be the one that stores them.
            await self.store_spans()
        finally:
            await self._resources.aclose()

    async def enter(self, resource: AbstractAsyncContextManager[Result]) -> Result:
        return await self._resources.enter_async_context(resource)

    def client(
        self, kind: type[SomeClient], retry_seconds: float = CALL_RETRY_SECONDS, address: str = ""
    ) -> SomeClient:
        """Its calls wait `retry_seconds` for a service that is starting, or being replaced."""
        return self.bus.client(kind, retry_seconds, address)

    async def serve(self, servicer: Servicer, address: str = "") -> None:
        """Until the service stops. With no address, on the gRPC port too."""
        await self.enter(self.serving(servicer, address))
        if not address:
            self._host.endpoints.extend(self._endpoints(servicer))

    @asynccontextmanager
    async def serving(self, servicer: Servicer, address: str) -> AsyncIterator[None]:
        """Only clients that name the address get here, so it can stand for something that one replica holds."""
        async with AsyncExitStack() as stack:
            for endpoint in self._endpoints(servicer):
                subject = call_subject(endpoint.method, address)
                await stack.enter_async_context(self._host.transport.serve(subject, endpoint))
            yield

    def _endpoints(self, servicer: Servicer) -> list[Endpoint]:
        system = self._host.transport.system
        return [Endpoint(servicer, method, self.telemetry, system) for method in servicer.descriptor.methods]

    def stop(self) -> None:
        """Asks the whole process to drain and exit, as SIGTERM does."""
        self._host.stopping.set()

    async def stop_requested(self) -> None:
        await self._host.stopping.wait()

    def context(self) -> contextvars.Context:
        """For work in this service's name, outside the current trace and deadline."""
        context = contextvars.Context()
        context.run(current_telemetry.set, self.telemetry)
        return context

    def spawn(self, work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        """Runs in the background until the service stops."""
        return self._tasks.spawn(work, self.context())

    def every(self, seconds: float, name: str, job: Callable[[], Awaitable[object]]) -> None:
        async def run() -> None:
            try:
                with readable_errors(name):
                    await job()
            except KibitzError as error:
                log.warning("%s is put off: %s", name, error)

        self.spawn(repeat(seconds, run))
