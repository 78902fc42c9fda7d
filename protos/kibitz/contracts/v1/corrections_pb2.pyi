from google.protobuf import empty_pb2 as _empty_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Correction(_message.Message):
    __slots__ = ("id", "agent", "is_meaning", "wordings", "text", "visitors_wordings", "updated_at")
    ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    IS_MEANING_FIELD_NUMBER: _ClassVar[int]
    WORDINGS_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    VISITORS_WORDINGS_FIELD_NUMBER: _ClassVar[int]
    UPDATED_AT_FIELD_NUMBER: _ClassVar[int]
    id: str
    agent: str
    is_meaning: bool
    wordings: _containers.RepeatedScalarFieldContainer[str]
    text: str
    visitors_wordings: _containers.RepeatedScalarFieldContainer[str]
    updated_at: float
    def __init__(self, id: _Optional[str] = ..., agent: _Optional[str] = ..., is_meaning: _Optional[bool] = ..., wordings: _Optional[_Iterable[str]] = ..., text: _Optional[str] = ..., visitors_wordings: _Optional[_Iterable[str]] = ..., updated_at: _Optional[float] = ...) -> None: ...

class PutCorrectionRequest(_message.Message):
    __slots__ = ("correction", "turn_id", "conversation_id", "gap_id", "is_impersonal")
    CORRECTION_FIELD_NUMBER: _ClassVar[int]
    TURN_ID_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_ID_FIELD_NUMBER: _ClassVar[int]
    GAP_ID_FIELD_NUMBER: _ClassVar[int]
    IS_IMPERSONAL_FIELD_NUMBER: _ClassVar[int]
    correction: Correction
    turn_id: str
    conversation_id: str
    gap_id: int
    is_impersonal: bool
    def __init__(self, correction: _Optional[_Union[Correction, _Mapping]] = ..., turn_id: _Optional[str] = ..., conversation_id: _Optional[str] = ..., gap_id: _Optional[int] = ..., is_impersonal: _Optional[bool] = ...) -> None: ...

class CorrectionRef(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class ListCorrectionsRequest(_message.Message):
    __slots__ = ("agent", "search", "offset", "limit")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    SEARCH_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    agent: str
    search: str
    offset: int
    limit: int
    def __init__(self, agent: _Optional[str] = ..., search: _Optional[str] = ..., offset: _Optional[int] = ..., limit: _Optional[int] = ...) -> None: ...

class CorrectionList(_message.Message):
    __slots__ = ("corrections", "revision")
    CORRECTIONS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    corrections: _containers.RepeatedCompositeFieldContainer[Correction]
    revision: str
    def __init__(self, corrections: _Optional[_Iterable[_Union[Correction, _Mapping]]] = ..., revision: _Optional[str] = ...) -> None: ...
