from google.protobuf import empty_pb2 as _empty_pb2
from kibitz.contracts.v1 import turn_pb2 as _turn_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class StoreSpansRequest(_message.Message):
    __slots__ = ("groups",)
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    groups: _containers.RepeatedCompositeFieldContainer[SpanGroup]
    def __init__(self, groups: _Optional[_Iterable[_Union[SpanGroup, _Mapping]]] = ...) -> None: ...

class SpanGroup(_message.Message):
    __slots__ = ("turn_id", "trace_id", "spans", "content")
    TURN_ID_FIELD_NUMBER: _ClassVar[int]
    TRACE_ID_FIELD_NUMBER: _ClassVar[int]
    SPANS_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    turn_id: str
    trace_id: str
    spans: bytes
    content: bytes
    def __init__(self, turn_id: _Optional[str] = ..., trace_id: _Optional[str] = ..., spans: _Optional[bytes] = ..., content: _Optional[bytes] = ...) -> None: ...

class GetTraceRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class StoredTrace(_message.Message):
    __slots__ = ("turn", "ended_at", "groups", "other_turn_ids")
    TURN_FIELD_NUMBER: _ClassVar[int]
    ENDED_AT_FIELD_NUMBER: _ClassVar[int]
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    OTHER_TURN_IDS_FIELD_NUMBER: _ClassVar[int]
    turn: _turn_pb2.Turn
    ended_at: float
    groups: _containers.RepeatedCompositeFieldContainer[SpanGroup]
    other_turn_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, turn: _Optional[_Union[_turn_pb2.Turn, _Mapping]] = ..., ended_at: _Optional[float] = ..., groups: _Optional[_Iterable[_Union[SpanGroup, _Mapping]]] = ..., other_turn_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class SpansWanted(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ReplicasWanted(_message.Message):
    __slots__ = ("key",)
    KEY_FIELD_NUMBER: _ClassVar[int]
    key: str
    def __init__(self, key: _Optional[str] = ...) -> None: ...

class Replica(_message.Message):
    __slots__ = ("id", "host", "services", "started_at", "samples")
    ID_FIELD_NUMBER: _ClassVar[int]
    HOST_FIELD_NUMBER: _ClassVar[int]
    SERVICES_FIELD_NUMBER: _ClassVar[int]
    STARTED_AT_FIELD_NUMBER: _ClassVar[int]
    SAMPLES_FIELD_NUMBER: _ClassVar[int]
    id: str
    host: str
    services: _containers.RepeatedScalarFieldContainer[str]
    started_at: float
    samples: _containers.RepeatedCompositeFieldContainer[Sample]
    def __init__(self, id: _Optional[str] = ..., host: _Optional[str] = ..., services: _Optional[_Iterable[str]] = ..., started_at: _Optional[float] = ..., samples: _Optional[_Iterable[_Union[Sample, _Mapping]]] = ...) -> None: ...

class Sample(_message.Message):
    __slots__ = ("metric", "suffix", "labels", "value")
    class LabelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    METRIC_FIELD_NUMBER: _ClassVar[int]
    SUFFIX_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    metric: str
    suffix: str
    labels: _containers.ScalarMap[str, str]
    value: float
    def __init__(self, metric: _Optional[str] = ..., suffix: _Optional[str] = ..., labels: _Optional[_Mapping[str, str]] = ..., value: _Optional[float] = ...) -> None: ...
