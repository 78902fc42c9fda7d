"""The bus as one service sees it: typed, traced, and the same on every transport."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, suppress
from typing import TypeVar

from google.protobuf.message import Message
from opentelemetry.context import Context
from opentelemetry.trace import Span, SpanKind

from kibitz.contracts.rpc import Client
from kibitz.shared.bus.caller import BusCaller
from kibitz.shared.bus.endpoint import readable_errors
from kibitz.shared.bus.subjects import event_name, event_subject, signal_subject
from kibitz.shared.bus.transport import Packet, Transport
from kibitz.shared.errors import KibitzError, UnavailableError
from kibitz.shared.telemetry import names
from kibitz.shared.telemetry.spans import Actor, actor, context_of, ending, headers_of, start_child, within

log = logging.getLogger(__name__)

Kind = TypeVar("Kind", bound=Message)
SomeClient = TypeVar("SomeClient", bound=Client)


class Bus:
    def __init__(self, transport: Transport, own: Actor) -> None:
        self._transport = transport
        self._actor = own

    def client(self, kind: type[SomeClient], patience: float, address: str) -> SomeClient:
        return kind(BusCaller(self._transport, self._actor.tracer, patience, address))

    async def publish(self, event: Message, parent: Context | None = None) -> None:
        with ending(self._span("send", type(event), SpanKind.PRODUCER, parent)) as span:
            packet = Packet(event.SerializeToString(), headers_of(span))
            await self._transport.publish(event_subject(type(event)), packet)

    def consume(
        self, kind: type[Kind], handler: Callable[[Kind], Awaitable[object]], concurrency: int
    ) -> AbstractAsyncContextManager[None]:
        """One replica of this service gets each event, and gets it again after an error that a retry can help."""

        async def handle(packet: Packet) -> bool:
            actor.set(self._actor)
            span = self._span("process", kind, SpanKind.CONSUMER, context_of(packet.headers))
            span.set_attribute(names.MESSAGING_CONSUMER_GROUP, self._actor.service)
            try:
                with ending(span), within(span), readable_errors(event_name(kind)):
                    await handler(kind.FromString(packet.body))
            except KibitzError as error:
                log.warning("%s was not handled: %s", event_name(kind), error)
                return not error.retryable
            return True

        return self._transport.consume(event_subject(kind), self._actor.service, handle, concurrency)

    async def signal(self, message: Message, key: str = "") -> None:
        with suppress(UnavailableError):
            await self._transport.signal(signal_subject(type(message), key), message.SerializeToString())

    def listen(
        self, kind: type[Kind], callback: Callable[[Kind], object], key: str = ""
    ) -> AbstractAsyncContextManager[None]:
        def receive(body: bytes) -> None:
            callback(kind.FromString(body))

        return self._transport.listen(signal_subject(kind, key), receive)

    def _span(self, operation: str, event: type[Message], kind: SpanKind, parent: Context | None) -> Span:
        attributes = {
            names.MESSAGING_SYSTEM: self._transport.system,
            names.MESSAGING_OPERATION_NAME: operation,
            names.MESSAGING_OPERATION_TYPE: operation,
            names.MESSAGING_DESTINATION: event_name(event),
        }
        return start_child(self._actor.tracer, f"{operation} {event_name(event)}", attributes, kind, parent)
