from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager

from nats.aio.msg import Msg

from kibitz.shared.platform.bus.nats.calls import Calls
from kibitz.shared.platform.bus.nats.events import Events
from kibitz.shared.platform.bus.nats.link import Link


class NatsTransport:
    system = "nats"

    def __init__(self, link: Link, calls: Calls) -> None:
        events = Events(link.client)
        self._link = link
        self.serve, self.call = calls.serve, calls.call
        self.publish, self.consume = events.publish, events.consume

    @classmethod
    @asynccontextmanager
    async def open(cls, url: str, on_lost: Callable[[], None] | None = None) -> AsyncIterator["NatsTransport"]:
        async with Link.open(url, on_lost) as link, Calls.open(link) as calls:
            yield cls(link, calls)

    async def signal(self, subject: str, body: bytes) -> None:
        await self._link.send(subject, body)

    def listen(self, subject: str, callback: Callable[[bytes], None]) -> AbstractAsyncContextManager[None]:
        async def receive(message: Msg) -> None:
            callback(await self._link.body_of(message))

        return self._link.subscribed(subject, receive)
