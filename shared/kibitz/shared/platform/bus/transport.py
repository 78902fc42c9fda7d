"""The interface of a transport, which carries bytes, and its subjects. No text of a user's is ever part of one."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Protocol

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from opentelemetry.context import Context
from opentelemetry.trace import get_current_span

from kibitz.contracts.rpc import separated
from kibitz.shared.platform.errors import UnavailableError
from kibitz.shared.platform.telemetry.spans import extract_context, trace_headers

IN_PROCESS = "in_process"
REDELIVERY_SECONDS = 2
MAX_DELIVERIES = 5


@dataclass(slots=True)
class Packet:
    body: bytes
    headers: dict[str, str] = field(default_factory=dict)
    trace: Context = field(default_factory=Context)
    """Holds the sender's span. It is written as headers only to leave the process."""

    @classmethod
    def from_wire(cls, body: bytes, headers: dict[str, str]) -> "Packet":
        return cls(body, headers, extract_context(headers))

    def wire_headers(self) -> dict[str, str]:
        return self.headers | trace_headers(get_current_span(self.trace))


Send = Callable[[bytes], Awaitable[None]]
CallHandler = Callable[[Packet, Send], Awaitable[None]]
"""Answers with any number of replies. It raises only `KibitzError`, and is cancelled when its caller leaves."""
EventHandler = Callable[[Packet], Awaitable[bool]]
"""Returns false to have the event delivered again."""


class NobodyServesError(UnavailableError):
    """The call reached no one, so it is safe to make again."""


class NoAnswerError(UnavailableError):
    """The call may have been carried out, and its answer did not come whole."""


class Transport(Protocol):
    system: str

    def serve(self, subject: str, handler: CallHandler) -> AbstractAsyncContextManager[None]:
        """Each call goes to one of the replicas that serve its subject."""

    def call(self, subject: str, request: Packet) -> AsyncGenerator[bytes, None]: ...

    async def call_unary(self, subject: str, request: Packet) -> bytes:
        """For a call with one reply."""

    async def publish(self, subject: str, event: Packet) -> None: ...

    def consume(
        self, subject: str, group: str, handler: EventHandler, concurrency: int
    ) -> AbstractAsyncContextManager[None]:
        """Each event goes, at least once, to one replica of every group."""

    async def signal(self, subject: str, body: bytes) -> None: ...

    def listen(self, subject: str, callback: Callable[[bytes], None]) -> AbstractAsyncContextManager[None]:
        """Each signal goes, at most once, to everyone who listens at that moment."""


def service_name(method: MethodDescriptor) -> str:
    """`TagInterpreterService` is `tag-interpreter`, as in `kibitz run`."""
    return separated(method.containing_service.name.removesuffix("Service"), "-")


@lru_cache(maxsize=1024)
def call_subject(method: MethodDescriptor, address: str) -> str:
    subject = f"kibitz.calls.{method.full_name.removeprefix('kibitz.contracts.')}"
    return f"{subject}.{address.encode().hex()}" if address else subject


def event_name(kind: type[Message]) -> str:
    """`TurnPending` is `turn.pending`."""
    return separated(kind.DESCRIPTOR.name, ".")


def event_subject(kind: type[Message]) -> str:
    return f"kibitz.events.{event_name(kind)}"


def signal_subject(kind: type[Message], key: str) -> str:
    return f"kibitz.signals.{event_name(kind)}.{key.encode().hex() or 'all'}"
