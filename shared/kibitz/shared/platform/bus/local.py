"""The bus of a single process. Its events are lost at exit, and `state` publishes them again."""

import asyncio
import contextvars
from collections import defaultdict
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import asynccontextmanager

from kibitz.shared.platform.bus.transport import (
    IN_PROCESS,
    MAX_DELIVERIES,
    REDELIVERY_SECONDS,
    CallHandler,
    EventHandler,
    NoAnswerError,
    NobodyServesError,
    Packet,
    Send,
)
from kibitz.shared.platform.errors import KibitzError
from kibitz.shared.platform.tasks import DRAIN_SECONDS, Tasks, cancel

MAX_WAITING_EVENTS = 20_000


class LocalTransport:
    system = IN_PROCESS

    def __init__(self) -> None:
        self._servers: dict[str, tuple[CallHandler, Tasks]] = {}
        self._queues: dict[str, dict[str, asyncio.Queue[Packet]]] = defaultdict(lambda: defaultdict(asyncio.Queue))
        self._listeners: dict[str, list[Callable[[bytes], None]]] = {}

    @asynccontextmanager
    async def serve(self, subject: str, handler: CallHandler) -> AsyncIterator[None]:
        async with Tasks() as calls:
            self._servers[subject] = handler, calls
            try:
                yield
            finally:
                del self._servers[subject]

    async def call(self, subject: str, request: Packet) -> AsyncGenerator[bytes, None]:
        frames: asyncio.Queue[bytes | KibitzError | None] = asyncio.Queue()
        task = self._answer(subject, request, frames.put, frames.put_nowait)
        try:
            while (frame := await frames.get()) is not None:
                if isinstance(frame, KibitzError):
                    raise frame
                yield frame
        finally:
            cancel(task)

    async def call_unary(self, subject: str, request: Packet) -> bytes:
        """Most calls of a turn are unary, and a future costs far less than a queue and a generator."""
        replies: list[bytes] = []
        ended: asyncio.Future[KibitzError | None] = asyncio.get_running_loop().create_future()

        async def send(reply: bytes) -> None:
            replies.append(reply)

        task = self._answer(subject, request, send, lambda error: None if ended.done() else ended.set_result(error))
        try:
            if error := await ended:
                raise error
            return replies[-1]
        finally:
            cancel(task)

    def _answer(
        self, subject: str, request: Packet, send: Send, end: Callable[[KibitzError | None], None]
    ) -> asyncio.Task[None]:
        """Only the first call of `end` counts."""
        if subject not in self._servers:
            raise NobodyServesError(subject)
        handler, calls = self._servers[subject]

        async def answer() -> None:
            try:
                await handler(request, send)
                end(None)
            except KibitzError as error:
                end(error)

        # An empty context: a service must get from its caller only what NATS would carry.
        task = calls.spawn(answer(), contextvars.Context())
        task.add_done_callback(lambda _: end(NoAnswerError()))
        return task

    async def publish(self, subject: str, event: Packet) -> None:
        for queue in self._queues[subject].values():
            if queue.qsize() >= MAX_WAITING_EVENTS:
                queue.get_nowait()  # The oldest goes, as on NATS. `state` publishes unfinished work again.
            queue.put_nowait(event)

    @asynccontextmanager
    async def consume(self, subject: str, group: str, handler: EventHandler, concurrency: int) -> AsyncIterator[None]:
        queue = self._queues[subject][group]

        async def deliver(event: Packet) -> None:
            for _ in range(MAX_DELIVERIES):
                if await handler(event):
                    return
                await asyncio.sleep(REDELIVERY_SECONDS)

        async def pull() -> None:
            while True:
                await deliveries.wait_for_slot(concurrency)
                event = await queue.get()
                deliveries.spawn(deliver(event), contextvars.Context())

        async with Tasks(DRAIN_SECONDS) as deliveries, Tasks() as puller:
            puller.spawn(pull())
            yield

    async def signal(self, subject: str, body: bytes) -> None:
        for callback in self._listeners.get(subject, ()):
            callback(body)

    @asynccontextmanager
    async def listen(self, subject: str, callback: Callable[[bytes], None]) -> AsyncIterator[None]:
        self._listeners.setdefault(subject, []).append(callback)
        try:
            yield
        finally:
            self._listeners[subject].remove(callback)
            if not self._listeners[subject]:
                del self._listeners[subject]
