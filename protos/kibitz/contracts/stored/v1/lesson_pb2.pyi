from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class LessonPart(_message.Message):
    __slots__ = ("kind", "user", "message_id", "sent_at", "edited_at", "text", "file", "title")
    class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        KIND_UNSPECIFIED: _ClassVar[LessonPart.Kind]
        KIND_TITLE: _ClassVar[LessonPart.Kind]
        KIND_QUESTION: _ClassVar[LessonPart.Kind]
        KIND_ANSWER: _ClassVar[LessonPart.Kind]
        KIND_FILE: _ClassVar[LessonPart.Kind]
    KIND_UNSPECIFIED: LessonPart.Kind
    KIND_TITLE: LessonPart.Kind
    KIND_QUESTION: LessonPart.Kind
    KIND_ANSWER: LessonPart.Kind
    KIND_FILE: LessonPart.Kind
    KIND_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_ID_FIELD_NUMBER: _ClassVar[int]
    SENT_AT_FIELD_NUMBER: _ClassVar[int]
    EDITED_AT_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    kind: LessonPart.Kind
    user: str
    message_id: str
    sent_at: float
    edited_at: float
    text: str
    file: str
    title: str
    def __init__(self, kind: _Optional[_Union[LessonPart.Kind, str]] = ..., user: _Optional[str] = ..., message_id: _Optional[str] = ..., sent_at: _Optional[float] = ..., edited_at: _Optional[float] = ..., text: _Optional[str] = ..., file: _Optional[str] = ..., title: _Optional[str] = ...) -> None: ...

class LessonParts(_message.Message):
    __slots__ = ("parts",)
    PARTS_FIELD_NUMBER: _ClassVar[int]
    parts: _containers.RepeatedCompositeFieldContainer[LessonPart]
    def __init__(self, parts: _Optional[_Iterable[_Union[LessonPart, _Mapping]]] = ...) -> None: ...
