from kibitz.contracts.stored.v1 import message_pb2 as _message_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class MemoryMode(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    MEMORY_MODE_UNSPECIFIED: _ClassVar[MemoryMode]
    MEMORY_MODE_ON: _ClassVar[MemoryMode]
    MEMORY_MODE_OFF: _ClassVar[MemoryMode]
    MEMORY_MODE_EVERYWHERE: _ClassVar[MemoryMode]
MEMORY_MODE_UNSPECIFIED: MemoryMode
MEMORY_MODE_ON: MemoryMode
MEMORY_MODE_OFF: MemoryMode
MEMORY_MODE_EVERYWHERE: MemoryMode

class SleepChange(_message.Message):
    __slots__ = ("action", "kind", "text", "user", "channel")
    ACTION_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    CHANNEL_FIELD_NUMBER: _ClassVar[int]
    action: str
    kind: str
    text: str
    user: str
    channel: str
    def __init__(self, action: _Optional[str] = ..., kind: _Optional[str] = ..., text: _Optional[str] = ..., user: _Optional[str] = ..., channel: _Optional[str] = ...) -> None: ...

class SleepReport(_message.Message):
    __slots__ = ("started_at", "messages_read", "messages_waiting", "usage", "notice", "changes")
    STARTED_AT_FIELD_NUMBER: _ClassVar[int]
    MESSAGES_READ_FIELD_NUMBER: _ClassVar[int]
    MESSAGES_WAITING_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    NOTICE_FIELD_NUMBER: _ClassVar[int]
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    started_at: float
    messages_read: int
    messages_waiting: int
    usage: _message_pb2.Usage
    notice: str
    changes: _containers.RepeatedCompositeFieldContainer[SleepChange]
    def __init__(self, started_at: _Optional[float] = ..., messages_read: _Optional[int] = ..., messages_waiting: _Optional[int] = ..., usage: _Optional[_Union[_message_pb2.Usage, _Mapping]] = ..., notice: _Optional[str] = ..., changes: _Optional[_Iterable[_Union[SleepChange, _Mapping]]] = ...) -> None: ...

class Retraction(_message.Message):
    __slots__ = ("turn_ids", "texts", "user", "message_ids", "names", "kept", "is_uncertain")
    TURN_IDS_FIELD_NUMBER: _ClassVar[int]
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_IDS_FIELD_NUMBER: _ClassVar[int]
    NAMES_FIELD_NUMBER: _ClassVar[int]
    KEPT_FIELD_NUMBER: _ClassVar[int]
    IS_UNCERTAIN_FIELD_NUMBER: _ClassVar[int]
    turn_ids: _containers.RepeatedScalarFieldContainer[str]
    texts: _containers.RepeatedScalarFieldContainer[str]
    user: str
    message_ids: _containers.RepeatedScalarFieldContainer[str]
    names: _containers.RepeatedScalarFieldContainer[str]
    kept: _containers.RepeatedScalarFieldContainer[str]
    is_uncertain: bool
    def __init__(self, turn_ids: _Optional[_Iterable[str]] = ..., texts: _Optional[_Iterable[str]] = ..., user: _Optional[str] = ..., message_ids: _Optional[_Iterable[str]] = ..., names: _Optional[_Iterable[str]] = ..., kept: _Optional[_Iterable[str]] = ..., is_uncertain: _Optional[bool] = ...) -> None: ...
