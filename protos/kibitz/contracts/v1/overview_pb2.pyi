from google.protobuf import empty_pb2 as _empty_pb2
from kibitz.contracts.v1 import outcomes_pb2 as _outcomes_pb2
from kibitz.contracts.v1 import turn_pb2 as _turn_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class FindTurnsRequest(_message.Message):
    __slots__ = ("agent", "status", "room", "id_prefix", "before_id", "limit")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    ROOM_FIELD_NUMBER: _ClassVar[int]
    ID_PREFIX_FIELD_NUMBER: _ClassVar[int]
    BEFORE_ID_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    agent: str
    status: _turn_pb2.TurnStatus
    room: _turn_pb2.Room
    id_prefix: str
    before_id: str
    limit: int
    def __init__(self, agent: _Optional[str] = ..., status: _Optional[_Union[_turn_pb2.TurnStatus, str]] = ..., room: _Optional[_Union[_turn_pb2.Room, _Mapping]] = ..., id_prefix: _Optional[str] = ..., before_id: _Optional[str] = ..., limit: _Optional[int] = ...) -> None: ...

class FoundTurns(_message.Message):
    __slots__ = ("turns",)
    TURNS_FIELD_NUMBER: _ClassVar[int]
    turns: _containers.RepeatedCompositeFieldContainer[FoundTurn]
    def __init__(self, turns: _Optional[_Iterable[_Union[FoundTurn, _Mapping]]] = ...) -> None: ...

class FoundTurn(_message.Message):
    __slots__ = ("turn", "ended_at", "retry_id", "ratings")
    TURN_FIELD_NUMBER: _ClassVar[int]
    ENDED_AT_FIELD_NUMBER: _ClassVar[int]
    RETRY_ID_FIELD_NUMBER: _ClassVar[int]
    RATINGS_FIELD_NUMBER: _ClassVar[int]
    turn: _turn_pb2.Turn
    ended_at: float
    retry_id: str
    ratings: _containers.RepeatedCompositeFieldContainer[_outcomes_pb2.Rating]
    def __init__(self, turn: _Optional[_Union[_turn_pb2.Turn, _Mapping]] = ..., ended_at: _Optional[float] = ..., retry_id: _Optional[str] = ..., ratings: _Optional[_Iterable[_Union[_outcomes_pb2.Rating, _Mapping]]] = ...) -> None: ...

class Queue(_message.Message):
    __slots__ = ("waiting", "running", "oldest_seconds", "limit")
    WAITING_FIELD_NUMBER: _ClassVar[int]
    RUNNING_FIELD_NUMBER: _ClassVar[int]
    OLDEST_SECONDS_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    waiting: int
    running: int
    oldest_seconds: float
    limit: int
    def __init__(self, waiting: _Optional[int] = ..., running: _Optional[int] = ..., oldest_seconds: _Optional[float] = ..., limit: _Optional[int] = ...) -> None: ...

class ListChatsRequest(_message.Message):
    __slots__ = ("user", "agent", "limit")
    USER_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    user: str
    agent: str
    limit: int
    def __init__(self, user: _Optional[str] = ..., agent: _Optional[str] = ..., limit: _Optional[int] = ...) -> None: ...

class ChatList(_message.Message):
    __slots__ = ("chats",)
    CHATS_FIELD_NUMBER: _ClassVar[int]
    chats: _containers.RepeatedCompositeFieldContainer[Chat]
    def __init__(self, chats: _Optional[_Iterable[_Union[Chat, _Mapping]]] = ...) -> None: ...

class Chat(_message.Message):
    __slots__ = ("room", "opening", "last_at")
    ROOM_FIELD_NUMBER: _ClassVar[int]
    OPENING_FIELD_NUMBER: _ClassVar[int]
    LAST_AT_FIELD_NUMBER: _ClassVar[int]
    room: _turn_pb2.Room
    opening: str
    last_at: float
    def __init__(self, room: _Optional[_Union[_turn_pb2.Room, _Mapping]] = ..., opening: _Optional[str] = ..., last_at: _Optional[float] = ...) -> None: ...
