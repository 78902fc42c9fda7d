from google.protobuf import empty_pb2 as _empty_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ListGapsRequest(_message.Message):
    __slots__ = ("agent", "since", "wanted", "by_times", "offset", "limit")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    WANTED_FIELD_NUMBER: _ClassVar[int]
    BY_TIMES_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    agent: str
    since: float
    wanted: bool
    by_times: bool
    offset: int
    limit: int
    def __init__(self, agent: _Optional[str] = ..., since: _Optional[float] = ..., wanted: _Optional[bool] = ..., by_times: _Optional[bool] = ..., offset: _Optional[int] = ..., limit: _Optional[int] = ...) -> None: ...

class GapRef(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: int
    def __init__(self, id: _Optional[int] = ...) -> None: ...

class Gap(_message.Message):
    __slots__ = ("id", "agent", "times", "people", "last_at", "reasons", "examples")
    class Example(_message.Message):
        __slots__ = ("text", "turn_id", "conversation_id", "number")
        TEXT_FIELD_NUMBER: _ClassVar[int]
        TURN_ID_FIELD_NUMBER: _ClassVar[int]
        CONVERSATION_ID_FIELD_NUMBER: _ClassVar[int]
        NUMBER_FIELD_NUMBER: _ClassVar[int]
        text: str
        turn_id: str
        conversation_id: str
        number: int
        def __init__(self, text: _Optional[str] = ..., turn_id: _Optional[str] = ..., conversation_id: _Optional[str] = ..., number: _Optional[int] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    TIMES_FIELD_NUMBER: _ClassVar[int]
    PEOPLE_FIELD_NUMBER: _ClassVar[int]
    LAST_AT_FIELD_NUMBER: _ClassVar[int]
    REASONS_FIELD_NUMBER: _ClassVar[int]
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    id: int
    agent: str
    times: int
    people: int
    last_at: float
    reasons: _containers.RepeatedScalarFieldContainer[str]
    examples: _containers.RepeatedCompositeFieldContainer[Gap.Example]
    def __init__(self, id: _Optional[int] = ..., agent: _Optional[str] = ..., times: _Optional[int] = ..., people: _Optional[int] = ..., last_at: _Optional[float] = ..., reasons: _Optional[_Iterable[str]] = ..., examples: _Optional[_Iterable[_Union[Gap.Example, _Mapping]]] = ...) -> None: ...

class GapList(_message.Message):
    __slots__ = ("gaps",)
    GAPS_FIELD_NUMBER: _ClassVar[int]
    gaps: _containers.RepeatedCompositeFieldContainer[Gap]
    def __init__(self, gaps: _Optional[_Iterable[_Union[Gap, _Mapping]]] = ...) -> None: ...
