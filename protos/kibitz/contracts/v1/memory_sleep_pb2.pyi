from kibitz.contracts.v1 import common_pb2 as _common_pb2
from kibitz.contracts.v1 import turn_pb2 as _turn_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class RecollectRequest(_message.Message):
    __slots__ = ("context", "queries", "known_message_ids", "users")
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    QUERIES_FIELD_NUMBER: _ClassVar[int]
    KNOWN_MESSAGE_IDS_FIELD_NUMBER: _ClassVar[int]
    USERS_FIELD_NUMBER: _ClassVar[int]
    context: _turn_pb2.TurnContext
    queries: _containers.RepeatedScalarFieldContainer[str]
    known_message_ids: _containers.RepeatedScalarFieldContainer[str]
    users: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, context: _Optional[_Union[_turn_pb2.TurnContext, _Mapping]] = ..., queries: _Optional[_Iterable[str]] = ..., known_message_ids: _Optional[_Iterable[str]] = ..., users: _Optional[_Iterable[str]] = ...) -> None: ...

class Recalled(_message.Message):
    __slots__ = ("kind", "text", "message_ids", "speaker_name", "said_at")
    KIND_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_IDS_FIELD_NUMBER: _ClassVar[int]
    SPEAKER_NAME_FIELD_NUMBER: _ClassVar[int]
    SAID_AT_FIELD_NUMBER: _ClassVar[int]
    kind: str
    text: str
    message_ids: _containers.RepeatedScalarFieldContainer[str]
    speaker_name: str
    said_at: float
    def __init__(self, kind: _Optional[str] = ..., text: _Optional[str] = ..., message_ids: _Optional[_Iterable[str]] = ..., speaker_name: _Optional[str] = ..., said_at: _Optional[float] = ...) -> None: ...

class Recollection(_message.Message):
    __slots__ = ("sentiments", "memories", "summary", "preferences")
    SENTIMENTS_FIELD_NUMBER: _ClassVar[int]
    MEMORIES_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    PREFERENCES_FIELD_NUMBER: _ClassVar[int]
    sentiments: _containers.RepeatedCompositeFieldContainer[Recalled]
    memories: _containers.RepeatedCompositeFieldContainer[Recalled]
    summary: str
    preferences: _containers.RepeatedCompositeFieldContainer[_common_pb2.Constraint]
    def __init__(self, sentiments: _Optional[_Iterable[_Union[Recalled, _Mapping]]] = ..., memories: _Optional[_Iterable[_Union[Recalled, _Mapping]]] = ..., summary: _Optional[str] = ..., preferences: _Optional[_Iterable[_Union[_common_pb2.Constraint, _Mapping]]] = ...) -> None: ...
