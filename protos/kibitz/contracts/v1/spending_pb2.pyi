from google.protobuf import empty_pb2 as _empty_pb2
from kibitz.contracts.stored.v1 import message_pb2 as _message_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SpendRequest(_message.Message):
    __slots__ = ("calls",)
    CALLS_FIELD_NUMBER: _ClassVar[int]
    calls: _containers.RepeatedCompositeFieldContainer[ModelCalls]
    def __init__(self, calls: _Optional[_Iterable[_Union[ModelCalls, _Mapping]]] = ...) -> None: ...

class ModelCalls(_message.Message):
    __slots__ = ("payer", "turn_id", "model", "usage")
    PAYER_FIELD_NUMBER: _ClassVar[int]
    TURN_ID_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    payer: str
    turn_id: str
    model: str
    usage: _message_pb2.Usage
    def __init__(self, payer: _Optional[str] = ..., turn_id: _Optional[str] = ..., model: _Optional[str] = ..., usage: _Optional[_Union[_message_pb2.Usage, _Mapping]] = ...) -> None: ...

class GetSpendingRequest(_message.Message):
    __slots__ = ("payer",)
    PAYER_FIELD_NUMBER: _ClassVar[int]
    payer: str
    def __init__(self, payer: _Optional[str] = ...) -> None: ...

class Spending(_message.Message):
    __slots__ = ("total", "own", "seconds_left_today")
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    OWN_FIELD_NUMBER: _ClassVar[int]
    SECONDS_LEFT_TODAY_FIELD_NUMBER: _ClassVar[int]
    total: _message_pb2.Usage
    own: _message_pb2.Usage
    seconds_left_today: float
    def __init__(self, total: _Optional[_Union[_message_pb2.Usage, _Mapping]] = ..., own: _Optional[_Union[_message_pb2.Usage, _Mapping]] = ..., seconds_left_today: _Optional[float] = ...) -> None: ...
