"""What the generated clients and servicers stand on."""

import re
from collections.abc import AsyncGenerator
from functools import cache
from typing import ClassVar, Protocol, TypeVar

from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import Message

Reply = TypeVar("Reply", bound=Message)


class Caller(Protocol):
    """Carries a call to whichever replica serves its method."""

    async def unary(self, method: MethodDescriptor, request: Message, reply_type: type[Reply]) -> Reply: ...

    def stream(
        self, method: MethodDescriptor, request: Message, reply_type: type[Reply]
    ) -> AsyncGenerator[Reply, None]: ...


class Client:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller


class Servicer:
    descriptor: ClassVar[ServiceDescriptor]


def python_name(method: MethodDescriptor) -> str:
    """`GetTurn` is `get_turn` on clients and servicers."""
    return separated(method.name, "_")


@cache
def separated(camel_case: str, separator: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", separator, camel_case).lower()
