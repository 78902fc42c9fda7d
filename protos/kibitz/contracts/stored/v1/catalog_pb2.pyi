from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Evidence(_message.Message):
    __slots__ = ("id", "text", "aspect", "score")
    ID_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    ASPECT_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    id: str
    text: str
    aspect: str
    score: float
    def __init__(self, id: _Optional[str] = ..., text: _Optional[str] = ..., aspect: _Optional[str] = ..., score: _Optional[float] = ...) -> None: ...

class Fact(_message.Message):
    __slots__ = ("field", "label", "value", "holds")
    FIELD_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    HOLDS_FIELD_NUMBER: _ClassVar[int]
    field: str
    label: str
    value: str
    holds: bool
    def __init__(self, field: _Optional[str] = ..., label: _Optional[str] = ..., value: _Optional[str] = ..., holds: _Optional[bool] = ...) -> None: ...

class Item(_message.Message):
    __slots__ = ("id", "name", "evidence", "objections", "facts", "unknown", "unsupported", "link", "image", "price", "distance_km", "score", "out_of_stock", "details", "description")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    OBJECTIONS_FIELD_NUMBER: _ClassVar[int]
    FACTS_FIELD_NUMBER: _ClassVar[int]
    UNKNOWN_FIELD_NUMBER: _ClassVar[int]
    UNSUPPORTED_FIELD_NUMBER: _ClassVar[int]
    LINK_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    PRICE_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_KM_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    OUT_OF_STOCK_FIELD_NUMBER: _ClassVar[int]
    DETAILS_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    evidence: _containers.RepeatedCompositeFieldContainer[Evidence]
    objections: _containers.RepeatedCompositeFieldContainer[Evidence]
    facts: _containers.RepeatedCompositeFieldContainer[Fact]
    unknown: _containers.RepeatedScalarFieldContainer[str]
    unsupported: _containers.RepeatedScalarFieldContainer[str]
    link: str
    image: str
    price: str
    distance_km: float
    score: float
    out_of_stock: bool
    details: _containers.RepeatedCompositeFieldContainer[Fact]
    description: str
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., evidence: _Optional[_Iterable[_Union[Evidence, _Mapping]]] = ..., objections: _Optional[_Iterable[_Union[Evidence, _Mapping]]] = ..., facts: _Optional[_Iterable[_Union[Fact, _Mapping]]] = ..., unknown: _Optional[_Iterable[str]] = ..., unsupported: _Optional[_Iterable[str]] = ..., link: _Optional[str] = ..., image: _Optional[str] = ..., price: _Optional[str] = ..., distance_km: _Optional[float] = ..., score: _Optional[float] = ..., out_of_stock: _Optional[bool] = ..., details: _Optional[_Iterable[_Union[Fact, _Mapping]]] = ..., description: _Optional[str] = ...) -> None: ...

class Comparison(_message.Message):
    __slots__ = ("measure", "lower")
    MEASURE_FIELD_NUMBER: _ClassVar[int]
    LOWER_FIELD_NUMBER: _ClassVar[int]
    measure: str
    lower: bool
    def __init__(self, measure: _Optional[str] = ..., lower: _Optional[bool] = ...) -> None: ...

class Question(_message.Message):
    __slots__ = ("text", "item_ids", "field", "comparison", "overview")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    ITEM_IDS_FIELD_NUMBER: _ClassVar[int]
    FIELD_FIELD_NUMBER: _ClassVar[int]
    COMPARISON_FIELD_NUMBER: _ClassVar[int]
    OVERVIEW_FIELD_NUMBER: _ClassVar[int]
    text: str
    item_ids: _containers.RepeatedScalarFieldContainer[str]
    field: str
    comparison: Comparison
    overview: bool
    def __init__(self, text: _Optional[str] = ..., item_ids: _Optional[_Iterable[str]] = ..., field: _Optional[str] = ..., comparison: _Optional[_Union[Comparison, _Mapping]] = ..., overview: _Optional[bool] = ...) -> None: ...
