from google.protobuf import empty_pb2 as _empty_pb2
from kibitz.contracts.stored.v1 import message_pb2 as _message_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SpendRequest(_message.Message):
    __slots__ = ("usage",)
    class UsageEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _message_pb2.Usage
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_message_pb2.Usage, _Mapping]] = ...) -> None: ...
    USAGE_FIELD_NUMBER: _ClassVar[int]
    usage: _containers.MessageMap[str, _message_pb2.Usage]
    def __init__(self, usage: _Optional[_Mapping[str, _message_pb2.Usage]] = ...) -> None: ...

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
