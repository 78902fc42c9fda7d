from kibitz.contracts.stored.v1 import dialogue_state_pb2 as _dialogue_state_pb2
from kibitz.contracts.stored.v1 import message_pb2 as _message_pb2
from kibitz.contracts.stored.v1 import turn_pb2 as _turn_pb2
from kibitz.contracts.v1 import turn_pb2 as _turn_pb2_1
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class HandoffRef(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class Handoff(_message.Message):
    __slots__ = ("id", "room", "room_id", "conversation_id", "request", "last", "address", "opened_at", "changed_at", "waiting_since", "closed_at", "closed_by", "expires_at", "is_quiet", "language")
    class ClosedBy(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        CLOSED_BY_UNSPECIFIED: _ClassVar[Handoff.ClosedBy]
        CLOSED_BY_STAFF: _ClassVar[Handoff.ClosedBy]
        CLOSED_BY_PERSON: _ClassVar[Handoff.ClosedBy]
        CLOSED_BY_NO_ANSWER: _ClassVar[Handoff.ClosedBy]
        CLOSED_BY_IDLENESS: _ClassVar[Handoff.ClosedBy]
    CLOSED_BY_UNSPECIFIED: Handoff.ClosedBy
    CLOSED_BY_STAFF: Handoff.ClosedBy
    CLOSED_BY_PERSON: Handoff.ClosedBy
    CLOSED_BY_NO_ANSWER: Handoff.ClosedBy
    CLOSED_BY_IDLENESS: Handoff.ClosedBy
    ID_FIELD_NUMBER: _ClassVar[int]
    ROOM_FIELD_NUMBER: _ClassVar[int]
    ROOM_ID_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_ID_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    LAST_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    OPENED_AT_FIELD_NUMBER: _ClassVar[int]
    CHANGED_AT_FIELD_NUMBER: _ClassVar[int]
    WAITING_SINCE_FIELD_NUMBER: _ClassVar[int]
    CLOSED_AT_FIELD_NUMBER: _ClassVar[int]
    CLOSED_BY_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_AT_FIELD_NUMBER: _ClassVar[int]
    IS_QUIET_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    id: str
    room: _turn_pb2_1.Room
    room_id: int
    conversation_id: str
    request: _message_pb2.Utterance
    last: _turn_pb2_1.RoomMessage
    address: str
    opened_at: float
    changed_at: float
    waiting_since: float
    closed_at: float
    closed_by: Handoff.ClosedBy
    expires_at: float
    is_quiet: bool
    language: str
    def __init__(self, id: _Optional[str] = ..., room: _Optional[_Union[_turn_pb2_1.Room, _Mapping]] = ..., room_id: _Optional[int] = ..., conversation_id: _Optional[str] = ..., request: _Optional[_Union[_message_pb2.Utterance, _Mapping]] = ..., last: _Optional[_Union[_turn_pb2_1.RoomMessage, _Mapping]] = ..., address: _Optional[str] = ..., opened_at: _Optional[float] = ..., changed_at: _Optional[float] = ..., waiting_since: _Optional[float] = ..., closed_at: _Optional[float] = ..., closed_by: _Optional[_Union[Handoff.ClosedBy, str]] = ..., expires_at: _Optional[float] = ..., is_quiet: _Optional[bool] = ..., language: _Optional[str] = ...) -> None: ...

class ListHandoffsRequest(_message.Message):
    __slots__ = ("closed", "agent", "user", "limit", "after_id", "most_urgent", "timed_out_since")
    CLOSED_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    AFTER_ID_FIELD_NUMBER: _ClassVar[int]
    MOST_URGENT_FIELD_NUMBER: _ClassVar[int]
    TIMED_OUT_SINCE_FIELD_NUMBER: _ClassVar[int]
    closed: bool
    agent: str
    user: str
    limit: int
    after_id: str
    most_urgent: bool
    timed_out_since: float
    def __init__(self, closed: _Optional[bool] = ..., agent: _Optional[str] = ..., user: _Optional[str] = ..., limit: _Optional[int] = ..., after_id: _Optional[str] = ..., most_urgent: _Optional[bool] = ..., timed_out_since: _Optional[float] = ...) -> None: ...

class HandoffList(_message.Message):
    __slots__ = ("handoffs", "has_more")
    HANDOFFS_FIELD_NUMBER: _ClassVar[int]
    HAS_MORE_FIELD_NUMBER: _ClassVar[int]
    handoffs: _containers.RepeatedCompositeFieldContainer[Handoff]
    has_more: bool
    def __init__(self, handoffs: _Optional[_Iterable[_Union[Handoff, _Mapping]]] = ..., has_more: _Optional[bool] = ...) -> None: ...

class HandoffDetails(_message.Message):
    __slots__ = ("handoff", "messages", "outcomes", "state")
    class OutcomesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _turn_pb2.Outcome
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_turn_pb2.Outcome, _Mapping]] = ...) -> None: ...
    HANDOFF_FIELD_NUMBER: _ClassVar[int]
    MESSAGES_FIELD_NUMBER: _ClassVar[int]
    OUTCOMES_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    handoff: Handoff
    messages: _containers.RepeatedCompositeFieldContainer[_turn_pb2_1.RoomMessage]
    outcomes: _containers.MessageMap[str, _turn_pb2.Outcome]
    state: _dialogue_state_pb2.DialogueState
    def __init__(self, handoff: _Optional[_Union[Handoff, _Mapping]] = ..., messages: _Optional[_Iterable[_Union[_turn_pb2_1.RoomMessage, _Mapping]]] = ..., outcomes: _Optional[_Mapping[str, _turn_pb2.Outcome]] = ..., state: _Optional[_Union[_dialogue_state_pb2.DialogueState, _Mapping]] = ...) -> None: ...

class StaffReply(_message.Message):
    __slots__ = ("handoff_id", "text", "name", "key")
    HANDOFF_ID_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    handoff_id: str
    text: str
    name: str
    key: str
    def __init__(self, handoff_id: _Optional[str] = ..., text: _Optional[str] = ..., name: _Optional[str] = ..., key: _Optional[str] = ...) -> None: ...

class StaffAnswer(_message.Message):
    __slots__ = ("id", "sent_at")
    ID_FIELD_NUMBER: _ClassVar[int]
    SENT_AT_FIELD_NUMBER: _ClassVar[int]
    id: str
    sent_at: float
    def __init__(self, id: _Optional[str] = ..., sent_at: _Optional[float] = ...) -> None: ...

class ListRepliesRequest(_message.Message):
    __slots__ = ("room", "after_number")
    ROOM_FIELD_NUMBER: _ClassVar[int]
    AFTER_NUMBER_FIELD_NUMBER: _ClassVar[int]
    room: _turn_pb2_1.Room
    after_number: int
    def __init__(self, room: _Optional[_Union[_turn_pb2_1.Room, _Mapping]] = ..., after_number: _Optional[int] = ...) -> None: ...

class ReplyList(_message.Message):
    __slots__ = ("messages", "open", "newest", "read_up_to")
    MESSAGES_FIELD_NUMBER: _ClassVar[int]
    OPEN_FIELD_NUMBER: _ClassVar[int]
    NEWEST_FIELD_NUMBER: _ClassVar[int]
    READ_UP_TO_FIELD_NUMBER: _ClassVar[int]
    messages: _containers.RepeatedCompositeFieldContainer[_turn_pb2_1.RoomMessage]
    open: _containers.RepeatedCompositeFieldContainer[Handoff]
    newest: Handoff
    read_up_to: int
    def __init__(self, messages: _Optional[_Iterable[_Union[_turn_pb2_1.RoomMessage, _Mapping]]] = ..., open: _Optional[_Iterable[_Union[Handoff, _Mapping]]] = ..., newest: _Optional[_Union[Handoff, _Mapping]] = ..., read_up_to: _Optional[int] = ...) -> None: ...

class HandoffStep(_message.Message):
    __slots__ = ("kind", "expires_at", "language", "has_address", "is_quiet")
    class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        KIND_UNSPECIFIED: _ClassVar[HandoffStep.Kind]
        KIND_OPEN: _ClassVar[HandoffStep.Kind]
        KIND_PASS_ON: _ClassVar[HandoffStep.Kind]
        KIND_CLOSE: _ClassVar[HandoffStep.Kind]
    KIND_UNSPECIFIED: HandoffStep.Kind
    KIND_OPEN: HandoffStep.Kind
    KIND_PASS_ON: HandoffStep.Kind
    KIND_CLOSE: HandoffStep.Kind
    KIND_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_AT_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    HAS_ADDRESS_FIELD_NUMBER: _ClassVar[int]
    IS_QUIET_FIELD_NUMBER: _ClassVar[int]
    kind: HandoffStep.Kind
    expires_at: float
    language: str
    has_address: bool
    is_quiet: bool
    def __init__(self, kind: _Optional[_Union[HandoffStep.Kind, str]] = ..., expires_at: _Optional[float] = ..., language: _Optional[str] = ..., has_address: _Optional[bool] = ..., is_quiet: _Optional[bool] = ...) -> None: ...

class InboxStaffed(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class HandoffChanged(_message.Message):
    __slots__ = ("id", "room", "room_id", "conversation_id")
    ID_FIELD_NUMBER: _ClassVar[int]
    ROOM_FIELD_NUMBER: _ClassVar[int]
    ROOM_ID_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    room: _turn_pb2_1.Room
    room_id: int
    conversation_id: str
    def __init__(self, id: _Optional[str] = ..., room: _Optional[_Union[_turn_pb2_1.Room, _Mapping]] = ..., room_id: _Optional[int] = ..., conversation_id: _Optional[str] = ...) -> None: ...
