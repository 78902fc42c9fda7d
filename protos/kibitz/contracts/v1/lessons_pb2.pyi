from kibitz.contracts.stored.v1 import lesson_pb2 as _lesson_pb2
from kibitz.contracts.v1 import turn_pb2 as _turn_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Lesson(_message.Message):
    __slots__ = ("id", "agent", "revision", "room", "parent", "link", "origin", "is_known", "parts", "name", "learned_at")
    ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ROOM_FIELD_NUMBER: _ClassVar[int]
    PARENT_FIELD_NUMBER: _ClassVar[int]
    LINK_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    IS_KNOWN_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    LEARNED_AT_FIELD_NUMBER: _ClassVar[int]
    id: str
    agent: str
    revision: int
    room: _turn_pb2.Room
    parent: str
    link: str
    origin: str
    is_known: bool
    parts: _containers.RepeatedCompositeFieldContainer[_lesson_pb2.LessonPart]
    name: str
    learned_at: float
    def __init__(self, id: _Optional[str] = ..., agent: _Optional[str] = ..., revision: _Optional[int] = ..., room: _Optional[_Union[_turn_pb2.Room, _Mapping]] = ..., parent: _Optional[str] = ..., link: _Optional[str] = ..., origin: _Optional[str] = ..., is_known: _Optional[bool] = ..., parts: _Optional[_Iterable[_Union[_lesson_pb2.LessonPart, _Mapping]]] = ..., name: _Optional[str] = ..., learned_at: _Optional[float] = ...) -> None: ...

class ListLessonsRequest(_message.Message):
    __slots__ = ("agent", "place", "message_ids", "after_revision", "without_parts", "only_known", "limit")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    PLACE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_IDS_FIELD_NUMBER: _ClassVar[int]
    AFTER_REVISION_FIELD_NUMBER: _ClassVar[int]
    WITHOUT_PARTS_FIELD_NUMBER: _ClassVar[int]
    ONLY_KNOWN_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    agent: str
    place: str
    message_ids: _containers.RepeatedScalarFieldContainer[str]
    after_revision: int
    without_parts: bool
    only_known: bool
    limit: int
    def __init__(self, agent: _Optional[str] = ..., place: _Optional[str] = ..., message_ids: _Optional[_Iterable[str]] = ..., after_revision: _Optional[int] = ..., without_parts: _Optional[bool] = ..., only_known: _Optional[bool] = ..., limit: _Optional[int] = ...) -> None: ...

class LessonList(_message.Message):
    __slots__ = ("lessons", "has_more")
    LESSONS_FIELD_NUMBER: _ClassVar[int]
    HAS_MORE_FIELD_NUMBER: _ClassVar[int]
    lessons: _containers.RepeatedCompositeFieldContainer[Lesson]
    has_more: bool
    def __init__(self, lessons: _Optional[_Iterable[_Union[Lesson, _Mapping]]] = ..., has_more: _Optional[bool] = ...) -> None: ...

class LessonReading(_message.Message):
    __slots__ = ("turn_id", "revisions")
    TURN_ID_FIELD_NUMBER: _ClassVar[int]
    REVISIONS_FIELD_NUMBER: _ClassVar[int]
    turn_id: str
    revisions: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, turn_id: _Optional[str] = ..., revisions: _Optional[_Iterable[int]] = ...) -> None: ...
