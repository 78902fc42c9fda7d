from google.protobuf import empty_pb2 as _empty_pb2
from kibitz.contracts.stored.v1 import dialogue_state_pb2 as _dialogue_state_pb2
from kibitz.contracts.stored.v1 import memory_pb2 as _memory_pb2
from kibitz.contracts.stored.v1 import message_pb2 as _message_pb2
from kibitz.contracts.v1 import turn_pb2 as _turn_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class UserRef(_message.Message):
    __slots__ = ("user",)
    USER_FIELD_NUMBER: _ClassVar[int]
    user: str
    def __init__(self, user: _Optional[str] = ...) -> None: ...

class FindMessagesRequest(_message.Message):
    __slots__ = ("agent", "user", "words")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    WORDS_FIELD_NUMBER: _ClassVar[int]
    agent: str
    user: str
    words: str
    def __init__(self, agent: _Optional[str] = ..., user: _Optional[str] = ..., words: _Optional[str] = ...) -> None: ...

class FoundMessage(_message.Message):
    __slots__ = ("room", "message")
    ROOM_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    room: _turn_pb2.Room
    message: _message_pb2.Utterance
    def __init__(self, room: _Optional[_Union[_turn_pb2.Room, _Mapping]] = ..., message: _Optional[_Union[_message_pb2.Utterance, _Mapping]] = ...) -> None: ...

class FoundMessages(_message.Message):
    __slots__ = ("found",)
    FOUND_FIELD_NUMBER: _ClassVar[int]
    found: _containers.RepeatedCompositeFieldContainer[FoundMessage]
    def __init__(self, found: _Optional[_Iterable[_Union[FoundMessage, _Mapping]]] = ...) -> None: ...

class BlankRequest(_message.Message):
    __slots__ = ("room", "message_ids", "kept", "memories")
    ROOM_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_IDS_FIELD_NUMBER: _ClassVar[int]
    KEPT_FIELD_NUMBER: _ClassVar[int]
    MEMORIES_FIELD_NUMBER: _ClassVar[int]
    room: _turn_pb2.Room
    message_ids: _containers.RepeatedScalarFieldContainer[str]
    kept: _containers.RepeatedScalarFieldContainer[str]
    memories: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, room: _Optional[_Union[_turn_pb2.Room, _Mapping]] = ..., message_ids: _Optional[_Iterable[str]] = ..., kept: _Optional[_Iterable[str]] = ..., memories: _Optional[_Iterable[str]] = ...) -> None: ...

class DropConstraintRequest(_message.Message):
    __slots__ = ("constraint", "room_id", "message_ids")
    CONSTRAINT_FIELD_NUMBER: _ClassVar[int]
    ROOM_ID_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_IDS_FIELD_NUMBER: _ClassVar[int]
    constraint: _dialogue_state_pb2.Constraint
    room_id: int
    message_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, constraint: _Optional[_Union[_dialogue_state_pb2.Constraint, _Mapping]] = ..., room_id: _Optional[int] = ..., message_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class EditRequest(_message.Message):
    __slots__ = ("room", "message", "files")
    class FileNames(_message.Message):
        __slots__ = ("names",)
        NAMES_FIELD_NUMBER: _ClassVar[int]
        names: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, names: _Optional[_Iterable[str]] = ...) -> None: ...
    ROOM_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    room: _turn_pb2.Room
    message: _message_pb2.Utterance
    files: EditRequest.FileNames
    def __init__(self, room: _Optional[_Union[_turn_pb2.Room, _Mapping]] = ..., message: _Optional[_Union[_message_pb2.Utterance, _Mapping]] = ..., files: _Optional[_Union[EditRequest.FileNames, _Mapping]] = ...) -> None: ...

class ExpireRequest(_message.Message):
    __slots__ = ("agent", "sent_before")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    SENT_BEFORE_FIELD_NUMBER: _ClassVar[int]
    agent: str
    sent_before: float
    def __init__(self, agent: _Optional[str] = ..., sent_before: _Optional[float] = ...) -> None: ...
