from kibitz.contracts.v1 import catalog_pb2 as _catalog_pb2
from kibitz.contracts.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Change(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CHANGE_UNSPECIFIED: _ClassVar[Change]
    CHANGE_SET: _ClassVar[Change]
    CHANGE_REPLACE: _ClassVar[Change]
    CHANGE_REMOVE: _ClassVar[Change]
CHANGE_UNSPECIFIED: Change
CHANGE_SET: Change
CHANGE_REPLACE: Change
CHANGE_REMOVE: Change

class UnderstandRequest(_message.Message):
    __slots__ = ("agent", "text", "state", "history", "without_model")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    WITHOUT_MODEL_FIELD_NUMBER: _ClassVar[int]
    agent: _common_pb2.AgentRef
    text: str
    state: _common_pb2.DialogueState
    history: _containers.RepeatedCompositeFieldContainer[_common_pb2.Utterance]
    without_model: bool
    def __init__(self, agent: _Optional[_Union[_common_pb2.AgentRef, _Mapping]] = ..., text: _Optional[str] = ..., state: _Optional[_Union[_common_pb2.DialogueState, _Mapping]] = ..., history: _Optional[_Iterable[_Union[_common_pb2.Utterance, _Mapping]]] = ..., without_model: _Optional[bool] = ...) -> None: ...

class ConstraintChange(_message.Message):
    __slots__ = ("change", "constraint")
    CHANGE_FIELD_NUMBER: _ClassVar[int]
    CONSTRAINT_FIELD_NUMBER: _ClassVar[int]
    change: Change
    constraint: _common_pb2.Constraint
    def __init__(self, change: _Optional[_Union[Change, str]] = ..., constraint: _Optional[_Union[_common_pb2.Constraint, _Mapping]] = ...) -> None: ...

class Understanding(_message.Message):
    __slots__ = ("intents", "changes", "wishes", "comparisons", "accepted", "rejected", "mentioned", "wants_offer", "starts_over", "questions", "standalone", "enriching_questions", "usage", "notices", "model_unavailable", "off_catalog")
    INTENTS_FIELD_NUMBER: _ClassVar[int]
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    WISHES_FIELD_NUMBER: _ClassVar[int]
    COMPARISONS_FIELD_NUMBER: _ClassVar[int]
    ACCEPTED_FIELD_NUMBER: _ClassVar[int]
    REJECTED_FIELD_NUMBER: _ClassVar[int]
    MENTIONED_FIELD_NUMBER: _ClassVar[int]
    WANTS_OFFER_FIELD_NUMBER: _ClassVar[int]
    STARTS_OVER_FIELD_NUMBER: _ClassVar[int]
    QUESTIONS_FIELD_NUMBER: _ClassVar[int]
    STANDALONE_FIELD_NUMBER: _ClassVar[int]
    ENRICHING_QUESTIONS_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    MODEL_UNAVAILABLE_FIELD_NUMBER: _ClassVar[int]
    OFF_CATALOG_FIELD_NUMBER: _ClassVar[int]
    intents: _containers.RepeatedScalarFieldContainer[_common_pb2.Intent]
    changes: _containers.RepeatedCompositeFieldContainer[ConstraintChange]
    wishes: _containers.RepeatedScalarFieldContainer[str]
    comparisons: _containers.RepeatedCompositeFieldContainer[_catalog_pb2.Comparison]
    accepted: _containers.RepeatedScalarFieldContainer[str]
    rejected: _containers.RepeatedScalarFieldContainer[str]
    mentioned: _containers.RepeatedScalarFieldContainer[str]
    wants_offer: bool
    starts_over: bool
    questions: _containers.RepeatedCompositeFieldContainer[_catalog_pb2.Question]
    standalone: str
    enriching_questions: _containers.RepeatedScalarFieldContainer[str]
    usage: _common_pb2.Usage
    notices: _containers.RepeatedScalarFieldContainer[str]
    model_unavailable: bool
    off_catalog: bool
    def __init__(self, intents: _Optional[_Iterable[_Union[_common_pb2.Intent, str]]] = ..., changes: _Optional[_Iterable[_Union[ConstraintChange, _Mapping]]] = ..., wishes: _Optional[_Iterable[str]] = ..., comparisons: _Optional[_Iterable[_Union[_catalog_pb2.Comparison, _Mapping]]] = ..., accepted: _Optional[_Iterable[str]] = ..., rejected: _Optional[_Iterable[str]] = ..., mentioned: _Optional[_Iterable[str]] = ..., wants_offer: _Optional[bool] = ..., starts_over: _Optional[bool] = ..., questions: _Optional[_Iterable[_Union[_catalog_pb2.Question, _Mapping]]] = ..., standalone: _Optional[str] = ..., enriching_questions: _Optional[_Iterable[str]] = ..., usage: _Optional[_Union[_common_pb2.Usage, _Mapping]] = ..., notices: _Optional[_Iterable[str]] = ..., model_unavailable: _Optional[bool] = ..., off_catalog: _Optional[bool] = ...) -> None: ...
