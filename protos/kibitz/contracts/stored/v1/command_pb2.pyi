from kibitz.contracts.stored.v1 import dialogue_state_pb2 as _dialogue_state_pb2
from kibitz.contracts.stored.v1 import message_pb2 as _message_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Verb(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    VERB_UNSPECIFIED: _ClassVar[Verb]
    VERB_REQUIRE: _ClassVar[Verb]
    VERB_PREFER: _ClassVar[Verb]
    VERB_AVOID: _ClassVar[Verb]
    VERB_DROP: _ClassVar[Verb]
    VERB_NEXT: _ClassVar[Verb]
    VERB_RESTART: _ClassVar[Verb]
    VERB_MORE: _ClassVar[Verb]
    VERB_SORT: _ClassVar[Verb]
    VERB_LIKE: _ClassVar[Verb]
    VERB_ACCEPT: _ClassVar[Verb]
    VERB_REJECT: _ClassVar[Verb]
    VERB_ASK: _ClassVar[Verb]
    VERB_COMPARE: _ClassVar[Verb]
    VERB_SURVEY: _ClassVar[Verb]
    VERB_CONSULT: _ClassVar[Verb]
    VERB_ACT: _ClassVar[Verb]
    VERB_CLARIFY: _ClassVar[Verb]
    VERB_HANDOFF: _ClassVar[Verb]
    VERB_CHAT: _ClassVar[Verb]

class Reader(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    READER_UNSPECIFIED: _ClassVar[Reader]
    READER_MODEL: _ClassVar[Reader]
    READER_LOCAL: _ClassVar[Reader]
    READER_BUTTON: _ClassVar[Reader]
VERB_UNSPECIFIED: Verb
VERB_REQUIRE: Verb
VERB_PREFER: Verb
VERB_AVOID: Verb
VERB_DROP: Verb
VERB_NEXT: Verb
VERB_RESTART: Verb
VERB_MORE: Verb
VERB_SORT: Verb
VERB_LIKE: Verb
VERB_ACCEPT: Verb
VERB_REJECT: Verb
VERB_ASK: Verb
VERB_COMPARE: Verb
VERB_SURVEY: Verb
VERB_CONSULT: Verb
VERB_ACT: Verb
VERB_CLARIFY: Verb
VERB_HANDOFF: Verb
VERB_CHAT: Verb
READER_UNSPECIFIED: Reader
READER_MODEL: Reader
READER_LOCAL: Reader
READER_BUTTON: Reader

class Command(_message.Message):
    __slots__ = ("verb", "said", "key", "value", "bounds", "item_ids", "lasting", "soft", "reader", "answers", "doubt", "line", "unplaced", "is_option", "namesake_ids", "may_ask", "is_unsure")
    VERB_FIELD_NUMBER: _ClassVar[int]
    SAID_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    BOUNDS_FIELD_NUMBER: _ClassVar[int]
    ITEM_IDS_FIELD_NUMBER: _ClassVar[int]
    LASTING_FIELD_NUMBER: _ClassVar[int]
    SOFT_FIELD_NUMBER: _ClassVar[int]
    READER_FIELD_NUMBER: _ClassVar[int]
    ANSWERS_FIELD_NUMBER: _ClassVar[int]
    DOUBT_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    UNPLACED_FIELD_NUMBER: _ClassVar[int]
    IS_OPTION_FIELD_NUMBER: _ClassVar[int]
    NAMESAKE_IDS_FIELD_NUMBER: _ClassVar[int]
    MAY_ASK_FIELD_NUMBER: _ClassVar[int]
    IS_UNSURE_FIELD_NUMBER: _ClassVar[int]
    verb: Verb
    said: str
    key: str
    value: str
    bounds: _dialogue_state_pb2.Bounds
    item_ids: _containers.RepeatedScalarFieldContainer[str]
    lasting: bool
    soft: bool
    reader: Reader
    answers: _containers.RepeatedScalarFieldContainer[str]
    doubt: str
    line: _dialogue_state_pb2.BasketLine
    unplaced: bool
    is_option: bool
    namesake_ids: _containers.RepeatedScalarFieldContainer[str]
    may_ask: bool
    is_unsure: bool
    def __init__(self, verb: _Optional[_Union[Verb, str]] = ..., said: _Optional[str] = ..., key: _Optional[str] = ..., value: _Optional[str] = ..., bounds: _Optional[_Union[_dialogue_state_pb2.Bounds, _Mapping]] = ..., item_ids: _Optional[_Iterable[str]] = ..., lasting: _Optional[bool] = ..., soft: _Optional[bool] = ..., reader: _Optional[_Union[Reader, str]] = ..., answers: _Optional[_Iterable[str]] = ..., doubt: _Optional[str] = ..., line: _Optional[_Union[_dialogue_state_pb2.BasketLine, _Mapping]] = ..., unplaced: _Optional[bool] = ..., is_option: _Optional[bool] = ..., namesake_ids: _Optional[_Iterable[str]] = ..., may_ask: _Optional[bool] = ..., is_unsure: _Optional[bool] = ...) -> None: ...

class Reading(_message.Message):
    __slots__ = ("commands", "dropped", "language", "standalone", "enriching_questions", "usage", "notices", "model_unavailable", "answers", "rest", "fallback")
    COMMANDS_FIELD_NUMBER: _ClassVar[int]
    DROPPED_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    STANDALONE_FIELD_NUMBER: _ClassVar[int]
    ENRICHING_QUESTIONS_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    MODEL_UNAVAILABLE_FIELD_NUMBER: _ClassVar[int]
    ANSWERS_FIELD_NUMBER: _ClassVar[int]
    REST_FIELD_NUMBER: _ClassVar[int]
    FALLBACK_FIELD_NUMBER: _ClassVar[int]
    commands: _containers.RepeatedCompositeFieldContainer[Command]
    dropped: _containers.RepeatedCompositeFieldContainer[Dropped]
    language: str
    standalone: str
    enriching_questions: _containers.RepeatedScalarFieldContainer[str]
    usage: _message_pb2.Usage
    notices: _containers.RepeatedScalarFieldContainer[str]
    model_unavailable: bool
    answers: _containers.RepeatedCompositeFieldContainer[OwnersAnswer]
    rest: str
    fallback: OwnersAnswer
    def __init__(self, commands: _Optional[_Iterable[_Union[Command, _Mapping]]] = ..., dropped: _Optional[_Iterable[_Union[Dropped, _Mapping]]] = ..., language: _Optional[str] = ..., standalone: _Optional[str] = ..., enriching_questions: _Optional[_Iterable[str]] = ..., usage: _Optional[_Union[_message_pb2.Usage, _Mapping]] = ..., notices: _Optional[_Iterable[str]] = ..., model_unavailable: _Optional[bool] = ..., answers: _Optional[_Iterable[_Union[OwnersAnswer, _Mapping]]] = ..., rest: _Optional[str] = ..., fallback: _Optional[_Union[OwnersAnswer, _Mapping]] = ...) -> None: ...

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
    command: Command
    reason: Dropped.Reason
    unknown_names: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, command: _Optional[_Union[Command, _Mapping]] = ..., reason: _Optional[_Union[Dropped.Reason, str]] = ..., unknown_names: _Optional[_Iterable[str]] = ...) -> None: ...

class OwnersAnswer(_message.Message):
    __slots__ = ("id", "text", "said")
    ID_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    SAID_FIELD_NUMBER: _ClassVar[int]
    id: str
    text: str
    said: str
    def __init__(self, id: _Optional[str] = ..., text: _Optional[str] = ..., said: _Optional[str] = ...) -> None: ...
