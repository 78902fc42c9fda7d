from google.protobuf import empty_pb2 as _empty_pb2
from kibitz.contracts.v1 import handoff_pb2 as _handoff_pb2
from kibitz.contracts.v1 import turn_pb2 as _turn_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TakeRequest(_message.Message):
    __slots__ = ("route", "limit", "lease_seconds")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    LEASE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    route: str
    limit: int
    lease_seconds: float
    def __init__(self, route: _Optional[str] = ..., limit: _Optional[int] = ..., lease_seconds: _Optional[float] = ...) -> None: ...

class OutboxEntry(_message.Message):
    __slots__ = ("id", "attempt", "handoff_id", "handoff", "message", "receipt", "created_at")
    ID_FIELD_NUMBER: _ClassVar[int]
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    HANDOFF_ID_FIELD_NUMBER: _ClassVar[int]
    HANDOFF_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    CREATED_AT_FIELD_NUMBER: _ClassVar[int]
    id: str
    attempt: int
    handoff_id: str
    handoff: _handoff_pb2.Handoff
    message: _turn_pb2.RoomMessage
    receipt: str
    created_at: float
    def __init__(self, id: _Optional[str] = ..., attempt: _Optional[int] = ..., handoff_id: _Optional[str] = ..., handoff: _Optional[_Union[_handoff_pb2.Handoff, _Mapping]] = ..., message: _Optional[_Union[_turn_pb2.RoomMessage, _Mapping]] = ..., receipt: _Optional[str] = ..., created_at: _Optional[float] = ...) -> None: ...

class OutboxEntries(_message.Message):
    __slots__ = ("entries",)
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    entries: _containers.RepeatedCompositeFieldContainer[OutboxEntry]
    def __init__(self, entries: _Optional[_Iterable[_Union[OutboxEntry, _Mapping]]] = ...) -> None: ...

class Settlement(_message.Message):
    __slots__ = ("id", "attempt", "problem", "retry_seconds", "receipt")
    ID_FIELD_NUMBER: _ClassVar[int]
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    RETRY_SECONDS_FIELD_NUMBER: _ClassVar[int]
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    id: str
    attempt: int
    problem: str
    retry_seconds: float
    receipt: str
    def __init__(self, id: _Optional[str] = ..., attempt: _Optional[int] = ..., problem: _Optional[str] = ..., retry_seconds: _Optional[float] = ..., receipt: _Optional[str] = ...) -> None: ...
