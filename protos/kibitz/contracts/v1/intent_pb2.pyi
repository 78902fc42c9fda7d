from kibitz.contracts.v1 import command_pb2 as _command_pb2
from kibitz.contracts.v1 import common_pb2 as _common_pb2
from kibitz.contracts.v1 import turn_pb2 as _turn_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class UnderstandRequest(_message.Message):
    __slots__ = ("agent", "text", "state", "history", "without_model", "gesture", "attachments")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    WITHOUT_MODEL_FIELD_NUMBER: _ClassVar[int]
    GESTURE_FIELD_NUMBER: _ClassVar[int]
    ATTACHMENTS_FIELD_NUMBER: _ClassVar[int]
    agent: _common_pb2.AgentRef
    text: str
    state: _common_pb2.DialogueState
    history: _containers.RepeatedCompositeFieldContainer[_common_pb2.Utterance]
    without_model: bool
    gesture: _turn_pb2.Gesture
    attachments: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, agent: _Optional[_Union[_common_pb2.AgentRef, _Mapping]] = ..., text: _Optional[str] = ..., state: _Optional[_Union[_common_pb2.DialogueState, _Mapping]] = ..., history: _Optional[_Iterable[_Union[_common_pb2.Utterance, _Mapping]]] = ..., without_model: _Optional[bool] = ..., gesture: _Optional[_Union[_turn_pb2.Gesture, _Mapping]] = ..., attachments: _Optional[_Iterable[str]] = ...) -> None: ...

class Reading(_message.Message):
    __slots__ = ("commands", "dropped", "language", "standalone", "enriching_questions", "usage", "notices", "model_unavailable")
    COMMANDS_FIELD_NUMBER: _ClassVar[int]
    DROPPED_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    STANDALONE_FIELD_NUMBER: _ClassVar[int]
    ENRICHING_QUESTIONS_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    MODEL_UNAVAILABLE_FIELD_NUMBER: _ClassVar[int]
    commands: _containers.RepeatedCompositeFieldContainer[_command_pb2.Command]
    dropped: _containers.RepeatedCompositeFieldContainer[Dropped]
    language: str
    standalone: str
    enriching_questions: _containers.RepeatedScalarFieldContainer[str]
    usage: _common_pb2.Usage
    notices: _containers.RepeatedScalarFieldContainer[str]
    model_unavailable: bool
    def __init__(self, commands: _Optional[_Iterable[_Union[_command_pb2.Command, _Mapping]]] = ..., dropped: _Optional[_Iterable[_Union[Dropped, _Mapping]]] = ..., language: _Optional[str] = ..., standalone: _Optional[str] = ..., enriching_questions: _Optional[_Iterable[str]] = ..., usage: _Optional[_Union[_common_pb2.Usage, _Mapping]] = ..., notices: _Optional[_Iterable[str]] = ..., model_unavailable: _Optional[bool] = ...) -> None: ...

class Dropped(_message.Message):
    __slots__ = ("command", "reason", "unknown_names")
    class Reason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        REASON_UNSPECIFIED: _ClassVar[Dropped.Reason]
        REASON_MALFORMED: _ClassVar[Dropped.Reason]
        REASON_NOT_SAID: _ClassVar[Dropped.Reason]
        REASON_NO_SUCH_KEY: _ClassVar[Dropped.Reason]
        REASON_NO_SUCH_ITEM: _ClassVar[Dropped.Reason]
        REASON_NO_CATALOG: _ClassVar[Dropped.Reason]
        REASON_TOO_MANY: _ClassVar[Dropped.Reason]
    REASON_UNSPECIFIED: Dropped.Reason
    REASON_MALFORMED: Dropped.Reason
    REASON_NOT_SAID: Dropped.Reason
    REASON_NO_SUCH_KEY: Dropped.Reason
    REASON_NO_SUCH_ITEM: Dropped.Reason
    REASON_NO_CATALOG: Dropped.Reason
    REASON_TOO_MANY: Dropped.Reason
    COMMAND_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    UNKNOWN_NAMES_FIELD_NUMBER: _ClassVar[int]
    command: _command_pb2.Command
    reason: Dropped.Reason
    unknown_names: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, command: _Optional[_Union[_command_pb2.Command, _Mapping]] = ..., reason: _Optional[_Union[Dropped.Reason, str]] = ..., unknown_names: _Optional[_Iterable[str]] = ...) -> None: ...
