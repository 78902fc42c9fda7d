from kibitz.contracts.v1 import catalog_pb2 as _catalog_pb2
from kibitz.contracts.v1 import command_pb2 as _command_pb2
from kibitz.contracts.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Action(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ACTION_UNSPECIFIED: _ClassVar[Action]
    ACTION_REQUEST_INFORMATION: _ClassVar[Action]
    ACTION_RECOMMEND: _ClassVar[Action]
    ACTION_ANSWER: _ClassVar[Action]
    ACTION_ACKNOWLEDGE: _ClassVar[Action]
    ACTION_CHAT: _ClassVar[Action]

class TurnStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TURN_STATUS_UNSPECIFIED: _ClassVar[TurnStatus]
    TURN_STATUS_PENDING: _ClassVar[TurnStatus]
    TURN_STATUS_REPLIED: _ClassVar[TurnStatus]
    TURN_STATUS_CANCELLED: _ClassVar[TurnStatus]
    TURN_STATUS_FAILED: _ClassVar[TurnStatus]
ACTION_UNSPECIFIED: Action
ACTION_REQUEST_INFORMATION: Action
ACTION_RECOMMEND: Action
ACTION_ANSWER: Action
ACTION_ACKNOWLEDGE: Action
ACTION_CHAT: Action
TURN_STATUS_UNSPECIFIED: TurnStatus
TURN_STATUS_PENDING: TurnStatus
TURN_STATUS_REPLIED: TurnStatus
TURN_STATUS_CANCELLED: TurnStatus
TURN_STATUS_FAILED: TurnStatus

class Room(_message.Message):
    __slots__ = ("agent", "owner", "name")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    agent: str
    owner: str
    name: str
    def __init__(self, agent: _Optional[str] = ..., owner: _Optional[str] = ..., name: _Optional[str] = ...) -> None: ...

class StoredMessage(_message.Message):
    __slots__ = ("message", "number", "conversation_id", "addressed", "epoch", "lasting")
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_ID_FIELD_NUMBER: _ClassVar[int]
    ADDRESSED_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    LASTING_FIELD_NUMBER: _ClassVar[int]
    message: _common_pb2.Utterance
    number: int
    conversation_id: str
    addressed: bool
    epoch: int
    lasting: _containers.RepeatedCompositeFieldContainer[_common_pb2.Constraint]
    def __init__(self, message: _Optional[_Union[_common_pb2.Utterance, _Mapping]] = ..., number: _Optional[int] = ..., conversation_id: _Optional[str] = ..., addressed: _Optional[bool] = ..., epoch: _Optional[int] = ..., lasting: _Optional[_Iterable[_Union[_common_pb2.Constraint, _Mapping]]] = ...) -> None: ...

class Block(_message.Message):
    __slots__ = ("tag", "attributes", "text")
    class AttributesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    TAG_FIELD_NUMBER: _ClassVar[int]
    ATTRIBUTES_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    tag: str
    attributes: _containers.ScalarMap[str, str]
    text: str
    def __init__(self, tag: _Optional[str] = ..., attributes: _Optional[_Mapping[str, str]] = ..., text: _Optional[str] = ...) -> None: ...

class Failure(_message.Message):
    __slots__ = ("code", "message", "retry_after_seconds")
    CODE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    RETRY_AFTER_SECONDS_FIELD_NUMBER: _ClassVar[int]
    code: str
    message: str
    retry_after_seconds: float
    def __init__(self, code: _Optional[str] = ..., message: _Optional[str] = ..., retry_after_seconds: _Optional[float] = ...) -> None: ...

class File(_message.Message):
    __slots__ = ("id", "name", "media_type", "size")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    MEDIA_TYPE_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    media_type: str
    size: int
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., media_type: _Optional[str] = ..., size: _Optional[int] = ...) -> None: ...

class Citation(_message.Message):
    __slots__ = ("number", "title", "source", "text", "score")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    number: int
    title: str
    source: str
    text: str
    score: float
    def __init__(self, number: _Optional[int] = ..., title: _Optional[str] = ..., source: _Optional[str] = ..., text: _Optional[str] = ..., score: _Optional[float] = ...) -> None: ...

class Gesture(_message.Message):
    __slots__ = ("accept_item", "reject_item", "more", "remove", "switch_agent", "reset")
    ACCEPT_ITEM_FIELD_NUMBER: _ClassVar[int]
    REJECT_ITEM_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    REMOVE_FIELD_NUMBER: _ClassVar[int]
    SWITCH_AGENT_FIELD_NUMBER: _ClassVar[int]
    RESET_FIELD_NUMBER: _ClassVar[int]
    accept_item: str
    reject_item: str
    more: bool
    remove: _common_pb2.Constraint
    switch_agent: str
    reset: bool
    def __init__(self, accept_item: _Optional[str] = ..., reject_item: _Optional[str] = ..., more: _Optional[bool] = ..., remove: _Optional[_Union[_common_pb2.Constraint, _Mapping]] = ..., switch_agent: _Optional[str] = ..., reset: _Optional[bool] = ...) -> None: ...

class TurnOptions(_message.Message):
    __slots__ = ("roles", "attachments", "gesture", "allowed_values", "instructions", "max_tokens", "sequel", "own_instructions")
    ROLES_FIELD_NUMBER: _ClassVar[int]
    ATTACHMENTS_FIELD_NUMBER: _ClassVar[int]
    GESTURE_FIELD_NUMBER: _ClassVar[int]
    ALLOWED_VALUES_FIELD_NUMBER: _ClassVar[int]
    INSTRUCTIONS_FIELD_NUMBER: _ClassVar[int]
    MAX_TOKENS_FIELD_NUMBER: _ClassVar[int]
    SEQUEL_FIELD_NUMBER: _ClassVar[int]
    OWN_INSTRUCTIONS_FIELD_NUMBER: _ClassVar[int]
    roles: _containers.RepeatedScalarFieldContainer[str]
    attachments: _containers.RepeatedCompositeFieldContainer[File]
    gesture: Gesture
    allowed_values: _containers.RepeatedScalarFieldContainer[str]
    instructions: str
    max_tokens: int
    sequel: Sequel
    own_instructions: int
    def __init__(self, roles: _Optional[_Iterable[str]] = ..., attachments: _Optional[_Iterable[_Union[File, _Mapping]]] = ..., gesture: _Optional[_Union[Gesture, _Mapping]] = ..., allowed_values: _Optional[_Iterable[str]] = ..., instructions: _Optional[str] = ..., max_tokens: _Optional[int] = ..., sequel: _Optional[_Union[Sequel, _Mapping]] = ..., own_instructions: _Optional[int] = ...) -> None: ...

class Sequel(_message.Message):
    __slots__ = ("opening_turn_id", "history", "state", "unread")
    OPENING_TURN_ID_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    UNREAD_FIELD_NUMBER: _ClassVar[int]
    opening_turn_id: str
    history: _containers.RepeatedCompositeFieldContainer[_common_pb2.Utterance]
    state: _common_pb2.DialogueState
    unread: int
    def __init__(self, opening_turn_id: _Optional[str] = ..., history: _Optional[_Iterable[_Union[_common_pb2.Utterance, _Mapping]]] = ..., state: _Optional[_Union[_common_pb2.DialogueState, _Mapping]] = ..., unread: _Optional[int] = ...) -> None: ...

class Lease(_message.Message):
    __slots__ = ("turn_id", "token")
    TURN_ID_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    turn_id: str
    token: int
    def __init__(self, turn_id: _Optional[str] = ..., token: _Optional[int] = ...) -> None: ...

class TurnContext(_message.Message):
    __slots__ = ("agent", "room", "conversation_id", "message", "options", "lease", "settings", "uploads", "steps", "notes", "subtask", "room_id")
    class SettingsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    class StepsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    class NotesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    AGENT_FIELD_NUMBER: _ClassVar[int]
    ROOM_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_ID_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    LEASE_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    UPLOADS_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    SUBTASK_FIELD_NUMBER: _ClassVar[int]
    ROOM_ID_FIELD_NUMBER: _ClassVar[int]
    agent: _common_pb2.AgentRef
    room: Room
    conversation_id: str
    message: _common_pb2.Utterance
    options: TurnOptions
    lease: Lease
    settings: _containers.ScalarMap[str, str]
    uploads: _containers.RepeatedCompositeFieldContainer[File]
    steps: _containers.ScalarMap[str, bytes]
    notes: _containers.ScalarMap[str, str]
    subtask: str
    room_id: int
    def __init__(self, agent: _Optional[_Union[_common_pb2.AgentRef, _Mapping]] = ..., room: _Optional[_Union[Room, _Mapping]] = ..., conversation_id: _Optional[str] = ..., message: _Optional[_Union[_common_pb2.Utterance, _Mapping]] = ..., options: _Optional[_Union[TurnOptions, _Mapping]] = ..., lease: _Optional[_Union[Lease, _Mapping]] = ..., settings: _Optional[_Mapping[str, str]] = ..., uploads: _Optional[_Iterable[_Union[File, _Mapping]]] = ..., steps: _Optional[_Mapping[str, bytes]] = ..., notes: _Optional[_Mapping[str, str]] = ..., subtask: _Optional[str] = ..., room_id: _Optional[int] = ...) -> None: ...

class Outcome(_message.Message):
    __slots__ = ("text", "intents", "action", "state", "items", "blocks", "usage", "notices", "failure", "files", "citations", "agent", "commands", "personal_notices")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    INTENTS_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    BLOCKS_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    CITATIONS_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    COMMANDS_FIELD_NUMBER: _ClassVar[int]
    PERSONAL_NOTICES_FIELD_NUMBER: _ClassVar[int]
    text: str
    intents: _containers.RepeatedScalarFieldContainer[_common_pb2.Intent]
    action: Action
    state: _common_pb2.DialogueState
    items: _containers.RepeatedCompositeFieldContainer[_catalog_pb2.Item]
    blocks: _containers.RepeatedCompositeFieldContainer[Block]
    usage: _common_pb2.Usage
    notices: _containers.RepeatedScalarFieldContainer[str]
    failure: Failure
    files: _containers.RepeatedCompositeFieldContainer[File]
    citations: _containers.RepeatedCompositeFieldContainer[Citation]
    agent: str
    commands: _containers.RepeatedCompositeFieldContainer[_command_pb2.Command]
    personal_notices: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, text: _Optional[str] = ..., intents: _Optional[_Iterable[_Union[_common_pb2.Intent, str]]] = ..., action: _Optional[_Union[Action, str]] = ..., state: _Optional[_Union[_common_pb2.DialogueState, _Mapping]] = ..., items: _Optional[_Iterable[_Union[_catalog_pb2.Item, _Mapping]]] = ..., blocks: _Optional[_Iterable[_Union[Block, _Mapping]]] = ..., usage: _Optional[_Union[_common_pb2.Usage, _Mapping]] = ..., notices: _Optional[_Iterable[str]] = ..., failure: _Optional[_Union[Failure, _Mapping]] = ..., files: _Optional[_Iterable[_Union[File, _Mapping]]] = ..., citations: _Optional[_Iterable[_Union[Citation, _Mapping]]] = ..., agent: _Optional[str] = ..., commands: _Optional[_Iterable[_Union[_command_pb2.Command, _Mapping]]] = ..., personal_notices: _Optional[_Iterable[str]] = ...) -> None: ...

class Handover(_message.Message):
    __slots__ = ("agent", "message")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    agent: str
    message: str
    def __init__(self, agent: _Optional[str] = ..., message: _Optional[str] = ...) -> None: ...

class Turn(_message.Message):
    __slots__ = ("id", "room", "conversation_id", "message", "agent", "parent_id", "status", "attempt", "outcome", "traceparent", "created_at", "options", "room_id", "confirms_delivery")
    ID_FIELD_NUMBER: _ClassVar[int]
    ROOM_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_ID_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    PARENT_ID_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    TRACEPARENT_FIELD_NUMBER: _ClassVar[int]
    CREATED_AT_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    ROOM_ID_FIELD_NUMBER: _ClassVar[int]
    CONFIRMS_DELIVERY_FIELD_NUMBER: _ClassVar[int]
    id: str
    room: Room
    conversation_id: str
    message: _common_pb2.Utterance
    agent: _common_pb2.AgentRef
    parent_id: str
    status: TurnStatus
    attempt: int
    outcome: Outcome
    traceparent: str
    created_at: float
    options: TurnOptions
    room_id: int
    confirms_delivery: bool
    def __init__(self, id: _Optional[str] = ..., room: _Optional[_Union[Room, _Mapping]] = ..., conversation_id: _Optional[str] = ..., message: _Optional[_Union[_common_pb2.Utterance, _Mapping]] = ..., agent: _Optional[_Union[_common_pb2.AgentRef, _Mapping]] = ..., parent_id: _Optional[str] = ..., status: _Optional[_Union[TurnStatus, str]] = ..., attempt: _Optional[int] = ..., outcome: _Optional[_Union[Outcome, _Mapping]] = ..., traceparent: _Optional[str] = ..., created_at: _Optional[float] = ..., options: _Optional[_Union[TurnOptions, _Mapping]] = ..., room_id: _Optional[int] = ..., confirms_delivery: _Optional[bool] = ...) -> None: ...

class TurnUpdate(_message.Message):
    __slots__ = ("draft", "ended")
    class Draft(_message.Message):
        __slots__ = ("attempt", "offset", "text")
        ATTEMPT_FIELD_NUMBER: _ClassVar[int]
        OFFSET_FIELD_NUMBER: _ClassVar[int]
        TEXT_FIELD_NUMBER: _ClassVar[int]
        attempt: int
        offset: int
        text: str
        def __init__(self, attempt: _Optional[int] = ..., offset: _Optional[int] = ..., text: _Optional[str] = ...) -> None: ...
    DRAFT_FIELD_NUMBER: _ClassVar[int]
    ENDED_FIELD_NUMBER: _ClassVar[int]
    draft: TurnUpdate.Draft
    ended: Turn
    def __init__(self, draft: _Optional[_Union[TurnUpdate.Draft, _Mapping]] = ..., ended: _Optional[_Union[Turn, _Mapping]] = ...) -> None: ...
