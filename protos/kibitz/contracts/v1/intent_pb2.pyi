from kibitz.contracts.stored.v1 import command_pb2 as _command_pb2
from kibitz.contracts.stored.v1 import dialogue_state_pb2 as _dialogue_state_pb2
from kibitz.contracts.stored.v1 import message_pb2 as _message_pb2
from kibitz.contracts.stored.v1 import turn_pb2 as _turn_pb2
from kibitz.contracts.v1 import agent_pb2 as _agent_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class MeaningRequest(_message.Message):
    __slots__ = ("agent", "text", "examples", "kinds")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    agent: _agent_pb2.AgentRef
    text: str
    examples: str
    kinds: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, agent: _Optional[_Union[_agent_pb2.AgentRef, _Mapping]] = ..., text: _Optional[str] = ..., examples: _Optional[str] = ..., kinds: _Optional[_Iterable[str]] = ...) -> None: ...

class Meaning(_message.Message):
    __slots__ = ("holds",)
    HOLDS_FIELD_NUMBER: _ClassVar[int]
    holds: bool
    def __init__(self, holds: _Optional[bool] = ...) -> None: ...

class UnderstandRequest(_message.Message):
    __slots__ = ("agent", "text", "state", "history", "without_model", "gesture", "attachments", "correction_revision", "answered_questions")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    WITHOUT_MODEL_FIELD_NUMBER: _ClassVar[int]
    GESTURE_FIELD_NUMBER: _ClassVar[int]
    ATTACHMENTS_FIELD_NUMBER: _ClassVar[int]
    CORRECTION_REVISION_FIELD_NUMBER: _ClassVar[int]
    ANSWERED_QUESTIONS_FIELD_NUMBER: _ClassVar[int]
    agent: _agent_pb2.AgentRef
    text: str
    state: _dialogue_state_pb2.DialogueState
    history: _containers.RepeatedCompositeFieldContainer[_message_pb2.Utterance]
    without_model: bool
    gesture: _turn_pb2.Gesture
    attachments: _containers.RepeatedScalarFieldContainer[str]
    correction_revision: str
    answered_questions: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, agent: _Optional[_Union[_agent_pb2.AgentRef, _Mapping]] = ..., text: _Optional[str] = ..., state: _Optional[_Union[_dialogue_state_pb2.DialogueState, _Mapping]] = ..., history: _Optional[_Iterable[_Union[_message_pb2.Utterance, _Mapping]]] = ..., without_model: _Optional[bool] = ..., gesture: _Optional[_Union[_turn_pb2.Gesture, _Mapping]] = ..., attachments: _Optional[_Iterable[str]] = ..., correction_revision: _Optional[str] = ..., answered_questions: _Optional[_Iterable[str]] = ...) -> None: ...

class GroupRequest(_message.Message):
    __slots__ = ("agent", "texts", "earlier_texts", "earlier_vectors")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    EARLIER_TEXTS_FIELD_NUMBER: _ClassVar[int]
    EARLIER_VECTORS_FIELD_NUMBER: _ClassVar[int]
    agent: _agent_pb2.AgentRef
    texts: _containers.RepeatedScalarFieldContainer[str]
    earlier_texts: _containers.RepeatedScalarFieldContainer[str]
    earlier_vectors: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, agent: _Optional[_Union[_agent_pb2.AgentRef, _Mapping]] = ..., texts: _Optional[_Iterable[str]] = ..., earlier_texts: _Optional[_Iterable[str]] = ..., earlier_vectors: _Optional[_Iterable[bytes]] = ...) -> None: ...

class Groups(_message.Message):
    __slots__ = ("positions", "vectors")
    POSITIONS_FIELD_NUMBER: _ClassVar[int]
    VECTORS_FIELD_NUMBER: _ClassVar[int]
    positions: _containers.RepeatedScalarFieldContainer[int]
    vectors: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, positions: _Optional[_Iterable[int]] = ..., vectors: _Optional[_Iterable[bytes]] = ...) -> None: ...
