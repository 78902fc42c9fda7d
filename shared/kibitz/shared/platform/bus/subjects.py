"""Subjects, derived from the contracts. No text of a user's is ever part of one."""

from functools import lru_cache

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message

from kibitz.contracts.rpc import separated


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
