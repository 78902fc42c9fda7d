from kibitz.contracts.v1 import catalog_pb2 as _catalog_pb2
from kibitz.contracts.v1 import common_pb2 as _common_pb2
from kibitz.contracts.v1 import memory_sleep_pb2 as _memory_sleep_pb2
from kibitz.contracts.v1 import turn_pb2 as _turn_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ReplyRequest(_message.Message):
    __slots__ = ("agent", "text", "history", "state", "moves", "without_model", "context", "standalone", "recollection", "asked_at")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    MOVES_FIELD_NUMBER: _ClassVar[int]
    WITHOUT_MODEL_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    STANDALONE_FIELD_NUMBER: _ClassVar[int]
    RECOLLECTION_FIELD_NUMBER: _ClassVar[int]
    ASKED_AT_FIELD_NUMBER: _ClassVar[int]
    agent: _common_pb2.AgentRef
    text: str
    history: _containers.RepeatedCompositeFieldContainer[_common_pb2.Utterance]
    state: _common_pb2.DialogueState
    moves: _containers.RepeatedCompositeFieldContainer[Move]
    without_model: bool
    context: _turn_pb2.TurnContext
    standalone: str
    recollection: _memory_sleep_pb2.Recollection
    asked_at: float
    def __init__(self, agent: _Optional[_Union[_common_pb2.AgentRef, _Mapping]] = ..., text: _Optional[str] = ..., history: _Optional[_Iterable[_Union[_common_pb2.Utterance, _Mapping]]] = ..., state: _Optional[_Union[_common_pb2.DialogueState, _Mapping]] = ..., moves: _Optional[_Iterable[_Union[Move, _Mapping]]] = ..., without_model: _Optional[bool] = ..., context: _Optional[_Union[_turn_pb2.TurnContext, _Mapping]] = ..., standalone: _Optional[str] = ..., recollection: _Optional[_Union[_memory_sleep_pb2.Recollection, _Mapping]] = ..., asked_at: _Optional[float] = ...) -> None: ...

class Move(_message.Message):
    __slots__ = ("acknowledge", "tell", "request", "offer", "shortfall", "chat", "unmeasured", "remind", "conflict")
    class Acknowledge(_message.Message):
        __slots__ = ("accepted", "rejected", "unavailable")
        ACCEPTED_FIELD_NUMBER: _ClassVar[int]
        REJECTED_FIELD_NUMBER: _ClassVar[int]
        UNAVAILABLE_FIELD_NUMBER: _ClassVar[int]
        accepted: _containers.RepeatedCompositeFieldContainer[_catalog_pb2.Item]
        rejected: _containers.RepeatedCompositeFieldContainer[_catalog_pb2.Item]
        unavailable: _containers.RepeatedCompositeFieldContainer[_catalog_pb2.Item]
        def __init__(self, accepted: _Optional[_Iterable[_Union[_catalog_pb2.Item, _Mapping]]] = ..., rejected: _Optional[_Iterable[_Union[_catalog_pb2.Item, _Mapping]]] = ..., unavailable: _Optional[_Iterable[_Union[_catalog_pb2.Item, _Mapping]]] = ...) -> None: ...
    class Tell(_message.Message):
        __slots__ = ("answers",)
        ANSWERS_FIELD_NUMBER: _ClassVar[int]
        answers: _containers.RepeatedCompositeFieldContainer[_catalog_pb2.Answer]
        def __init__(self, answers: _Optional[_Iterable[_Union[_catalog_pb2.Answer, _Mapping]]] = ...) -> None: ...
    class Request(_message.Message):
        __slots__ = ("keys", "question", "refused_values")
        KEYS_FIELD_NUMBER: _ClassVar[int]
        QUESTION_FIELD_NUMBER: _ClassVar[int]
        REFUSED_VALUES_FIELD_NUMBER: _ClassVar[int]
        keys: _containers.RepeatedScalarFieldContainer[str]
        question: str
        refused_values: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, keys: _Optional[_Iterable[str]] = ..., question: _Optional[str] = ..., refused_values: _Optional[_Iterable[str]] = ...) -> None: ...
    class Offer(_message.Message):
        __slots__ = ("items",)
        ITEMS_FIELD_NUMBER: _ClassVar[int]
        items: _containers.RepeatedCompositeFieldContainer[_catalog_pb2.Item]
        def __init__(self, items: _Optional[_Iterable[_Union[_catalog_pb2.Item, _Mapping]]] = ...) -> None: ...
    class Remind(_message.Message):
        __slots__ = ("constraints",)
        CONSTRAINTS_FIELD_NUMBER: _ClassVar[int]
        constraints: _containers.RepeatedCompositeFieldContainer[_common_pb2.Constraint]
        def __init__(self, constraints: _Optional[_Iterable[_Union[_common_pb2.Constraint, _Mapping]]] = ...) -> None: ...
    class Conflict(_message.Message):
        __slots__ = ("constraints",)
        CONSTRAINTS_FIELD_NUMBER: _ClassVar[int]
        constraints: _containers.RepeatedCompositeFieldContainer[_common_pb2.Constraint]
        def __init__(self, constraints: _Optional[_Iterable[_Union[_common_pb2.Constraint, _Mapping]]] = ...) -> None: ...
    class Chat(_message.Message):
        __slots__ = ()
        def __init__(self) -> None: ...
    class Unmeasured(_message.Message):
        __slots__ = ("comparisons",)
        COMPARISONS_FIELD_NUMBER: _ClassVar[int]
        comparisons: _containers.RepeatedCompositeFieldContainer[_catalog_pb2.Comparison]
        def __init__(self, comparisons: _Optional[_Iterable[_Union[_catalog_pb2.Comparison, _Mapping]]] = ...) -> None: ...
    ACKNOWLEDGE_FIELD_NUMBER: _ClassVar[int]
    TELL_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    OFFER_FIELD_NUMBER: _ClassVar[int]
    SHORTFALL_FIELD_NUMBER: _ClassVar[int]
    CHAT_FIELD_NUMBER: _ClassVar[int]
    UNMEASURED_FIELD_NUMBER: _ClassVar[int]
    REMIND_FIELD_NUMBER: _ClassVar[int]
    CONFLICT_FIELD_NUMBER: _ClassVar[int]
    acknowledge: Move.Acknowledge
    tell: Move.Tell
    request: Move.Request
    offer: Move.Offer
    shortfall: _catalog_pb2.Shortfall
    chat: Move.Chat
    unmeasured: Move.Unmeasured
    remind: Move.Remind
    conflict: Move.Conflict
    def __init__(self, acknowledge: _Optional[_Union[Move.Acknowledge, _Mapping]] = ..., tell: _Optional[_Union[Move.Tell, _Mapping]] = ..., request: _Optional[_Union[Move.Request, _Mapping]] = ..., offer: _Optional[_Union[Move.Offer, _Mapping]] = ..., shortfall: _Optional[_Union[_catalog_pb2.Shortfall, _Mapping]] = ..., chat: _Optional[_Union[Move.Chat, _Mapping]] = ..., unmeasured: _Optional[_Union[Move.Unmeasured, _Mapping]] = ..., remind: _Optional[_Union[Move.Remind, _Mapping]] = ..., conflict: _Optional[_Union[Move.Conflict, _Mapping]] = ...) -> None: ...

class ReplyPiece(_message.Message):
    __slots__ = ("text", "usage", "notices", "blocks", "files", "citations", "notes", "handover")
    class NotesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    TEXT_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    BLOCKS_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    CITATIONS_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    HANDOVER_FIELD_NUMBER: _ClassVar[int]
    text: str
    usage: _common_pb2.Usage
    notices: _containers.RepeatedScalarFieldContainer[str]
    blocks: _containers.RepeatedCompositeFieldContainer[_turn_pb2.Block]
    files: _containers.RepeatedCompositeFieldContainer[_turn_pb2.File]
    citations: _containers.RepeatedCompositeFieldContainer[_turn_pb2.Citation]
    notes: _containers.ScalarMap[str, str]
    handover: Handover
    def __init__(self, text: _Optional[str] = ..., usage: _Optional[_Union[_common_pb2.Usage, _Mapping]] = ..., notices: _Optional[_Iterable[str]] = ..., blocks: _Optional[_Iterable[_Union[_turn_pb2.Block, _Mapping]]] = ..., files: _Optional[_Iterable[_Union[_turn_pb2.File, _Mapping]]] = ..., citations: _Optional[_Iterable[_Union[_turn_pb2.Citation, _Mapping]]] = ..., notes: _Optional[_Mapping[str, str]] = ..., handover: _Optional[_Union[Handover, _Mapping]] = ...) -> None: ...

class Handover(_message.Message):
    __slots__ = ("agent", "message")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    agent: str
    message: str
    def __init__(self, agent: _Optional[str] = ..., message: _Optional[str] = ...) -> None: ...
