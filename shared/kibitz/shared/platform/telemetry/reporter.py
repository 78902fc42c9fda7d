"""Sends a process's spans to `state`, and describes the process to whoever lists the replicas."""

import asyncio
import contextvars
import logging
import secrets
import socket
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from kibitz.contracts.v1.trace_pb2 import Replica, ReplicasWanted, SpansWanted, StoreSpansRequest
from kibitz.contracts.v1.trace_rpc import TraceClient
from kibitz.shared.platform.bus.bus import Bus
from kibitz.shared.platform.bus.endpoint import readable_errors
from kibitz.shared.platform.bus.transport import IN_PROCESS, Transport
from kibitz.shared.platform.errors import KibitzError, UnavailableError
from kibitz.shared.platform.tasks import Tasks
from kibitz.shared.platform.telemetry.tracing import Tracing

log = logging.getLogger(__name__)

BATCH_SECONDS = 1
REPLICA_ANSWER_SECONDS = 0.5
_EARLY_BATCH_SECONDS = 2


class Reporter:
    def __init__(self, transport: Transport, tracing: Tracing) -> None:
        self.services: list[str] = []
        self._tracing = tracing
        self._bus = Bus(transport, tracing.for_service("kibitz"))
        self._is_alone = transport.system == IN_PROCESS
        self._store = self._bus.client(TraceClient, retry_seconds=0, address="")
        self._started_at = time.time()
        self._wanted = asyncio.Event()
        self._sending = asyncio.Lock()
        self._tasks = Tasks()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with (
            self._tasks,
            self._bus.listen(SpansWanted, lambda _: self._wanted.set()),
            self._bus.listen(ReplicasWanted, self._answer),
        ):
            self._tasks.spawn(self._send_batches(), contextvars.Context())
            yield

    async def store_spans(self) -> None:
        """Sends the waiting spans now. It does not wait long, for `state` may be stopping too."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_EARLY_BATCH_SECONDS):
                await asyncio.create_task(self._send_batch(), context=contextvars.Context())

    async def list_replicas(self) -> list[Replica]:
        """The processes that answer in time. Nobody knows how many there are, so it always waits that long."""
        if self._is_alone:
            return [self._replica()]
        replicas: list[Replica] = []
        request = ReplicasWanted(key=secrets.token_hex(8))
        async with self._bus.listen(Replica, replicas.append, request.key):
            await self._bus.signal(request)
            await asyncio.sleep(REPLICA_ANSWER_SECONDS)
        return replicas or [self._replica()]

    def _answer(self, request: ReplicasWanted) -> None:
        self._tasks.spawn(self._bus.signal(self._replica(), request.key))

    def _replica(self) -> Replica:
        return Replica(
            id=self._tracing.replica_id,
            host=socket.gethostname(),
            services=self.services,
            started_at=self._started_at,
            samples=self._tracing.metrics.samples(),
        )

    async def _send_batches(self) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(BATCH_SECONDS):
                    await self._wanted.wait()
            self._wanted.clear()
            with suppress(KibitzError), readable_errors("Storing spans"):
                await self._send_batch()

    async def _send_batch(self) -> None:
        async with self._sending:
            if not (groups := self._tracing.span_buffer.take()):
                return
            try:
                await self._store.store_spans(StoreSpansRequest(groups=groups))
            except UnavailableError:
                self._tracing.span_buffer.put_back(groups)
            except KibitzError as error:
                log.warning("The spans of %d turns are lost: %s", len(groups), error)
