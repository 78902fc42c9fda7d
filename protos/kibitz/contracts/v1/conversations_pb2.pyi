from kibitz.contracts.v1 import turn_pb2 as _turn_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ReadConversationRequest(_message.Message):
    __slots__ = ("id", "before", "after", "around")
    ID_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    AROUND_FIELD_NUMBER: _ClassVar[int]
    id: str
    before: int
    after: int
    around: int
    def __init__(self, id: _Optional[str] = ..., before: _Optional[int] = ..., after: _Optional[int] = ..., around: _Optional[int] = ...) -> None: ...

class Transcript(_message.Message):
    __slots__ = ("room", "messages", "has_earlier", "has_later")
    ROOM_FIELD_NUMBER: _ClassVar[int]
    MESSAGES_FIELD_NUMBER: _ClassVar[int]
    HAS_EARLIER_FIELD_NUMBER: _ClassVar[int]
    HAS_LATER_FIELD_NUMBER: _ClassVar[int]
    room: _turn_pb2.Room
    messages: _containers.RepeatedCompositeFieldContainer[TranscriptMessage]
    has_earlier: bool
    has_later: bool
    def __init__(self, room: _Optional[_Union[_turn_pb2.Room, _Mapping]] = ..., messages: _Optional[_Iterable[_Union[TranscriptMessage, _Mapping]]] = ..., has_earlier: _Optional[bool] = ..., has_later: _Optional[bool] = ...) -> None: ...

class TranscriptMessage(_message.Message):
    __slots__ = ("stored", "is_abandoned", "turns")
    STORED_FIELD_NUMBER: _ClassVar[int]
    IS_ABANDONED_FIELD_NUMBER: _ClassVar[int]
    TURNS_FIELD_NUMBER: _ClassVar[int]
    stored: _turn_pb2.RoomMessage
    is_abandoned: bool
    turns: _containers.RepeatedCompositeFieldContainer[TranscriptTurn]
    def __init__(self, stored: _Optional[_Union[_turn_pb2.RoomMessage, _Mapping]] = ..., is_abandoned: _Optional[bool] = ..., turns: _Optional[_Iterable[_Union[TranscriptTurn, _Mapping]]] = ...) -> None: ...

class TranscriptTurn(_message.Message):
    __slots__ = ("turn", "branches_from", "rating")
    TURN_FIELD_NUMBER: _ClassVar[int]
    BRANCHES_FROM_FIELD_NUMBER: _ClassVar[int]
    RATING_FIELD_NUMBER: _ClassVar[int]
    turn: _turn_pb2.Turn
    branches_from: int
    rating: int
    def __init__(self, turn: _Optional[_Union[_turn_pb2.Turn, _Mapping]] = ..., branches_from: _Optional[int] = ..., rating: _Optional[int] = ...) -> None: ...

class SearchConversationsRequest(_message.Message):
    __slots__ = ("words", "person", "agent", "outcome", "since", "until", "before")
    WORDS_FIELD_NUMBER: _ClassVar[int]
    PERSON_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    words: str
    person: str
    agent: str
    outcome: str
    since: float
    until: float
    before: int
    def __init__(self, words: _Optional[str] = ..., person: _Optional[str] = ..., agent: _Optional[str] = ..., outcome: _Optional[str] = ..., since: _Optional[float] = ..., until: _Optional[float] = ..., before: _Optional[int] = ...) -> None: ...

class FoundConversations(_message.Message):
    __slots__ = ("conversations", "before", "is_incomplete", "start")
    CONVERSATIONS_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    IS_INCOMPLETE_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    conversations: _containers.RepeatedCompositeFieldContainer[FoundConversation]
    before: int
    is_incomplete: bool
    start: int
    def __init__(self, conversations: _Optional[_Iterable[_Union[FoundConversation, _Mapping]]] = ..., before: _Optional[int] = ..., is_incomplete: _Optional[bool] = ..., start: _Optional[int] = ...) -> None: ...

class FoundConversation(_message.Message):
    __slots__ = ("id", "room", "user", "name", "number", "excerpt", "sent_at", "outcome")
    ID_FIELD_NUMBER: _ClassVar[int]
    ROOM_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    EXCERPT_FIELD_NUMBER: _ClassVar[int]
    SENT_AT_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    id: str
    room: _turn_pb2.Room
    user: str
    name: str
    number: int
    excerpt: str
    sent_at: float
    outcome: str
    def __init__(self, id: _Optional[str] = ..., room: _Optional[_Union[_turn_pb2.Room, _Mapping]] = ..., user: _Optional[str] = ..., name: _Optional[str] = ..., number: _Optional[int] = ..., excerpt: _Optional[str] = ..., sent_at: _Optional[float] = ..., outcome: _Optional[str] = ...) -> None: ...
