from google.protobuf import empty_pb2 as _empty_pb2
from kibitz.contracts.v1 import common_pb2 as _common_pb2
from kibitz.contracts.v1 import turn_pb2 as _turn_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SubmitRequest(_message.Message):
    __slots__ = ("room", "message", "parent_id", "confirms_delivery")
    ROOM_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    PARENT_ID_FIELD_NUMBER: _ClassVar[int]
    CONFIRMS_DELIVERY_FIELD_NUMBER: _ClassVar[int]
    room: _turn_pb2.Room
    message: _common_pb2.Utterance
    parent_id: str
    confirms_delivery: bool
    def __init__(self, room: _Optional[_Union[_turn_pb2.Room, _Mapping]] = ..., message: _Optional[_Union[_common_pb2.Utterance, _Mapping]] = ..., parent_id: _Optional[str] = ..., confirms_delivery: _Optional[bool] = ...) -> None: ...

class TurnRef(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class ClaimRequest(_message.Message):
    __slots__ = ("conversation_id",)
    CONVERSATION_ID_FIELD_NUMBER: _ClassVar[int]
    conversation_id: str
    def __init__(self, conversation_id: _Optional[str] = ...) -> None: ...

class Lease(_message.Message):
    __slots__ = ("turn_id", "token")
    TURN_ID_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    turn_id: str
    token: int
    def __init__(self, turn_id: _Optional[str] = ..., token: _Optional[int] = ...) -> None: ...

class Assignment(_message.Message):
    __slots__ = ("lease", "lease_seconds", "turn", "state", "history", "steps")
    class StepsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    LEASE_FIELD_NUMBER: _ClassVar[int]
    LEASE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    TURN_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    lease: Lease
    lease_seconds: float
    turn: _turn_pb2.Turn
    state: _common_pb2.DialogueState
    history: _containers.RepeatedCompositeFieldContainer[_common_pb2.Utterance]
    steps: _containers.ScalarMap[str, bytes]
    def __init__(self, lease: _Optional[_Union[Lease, _Mapping]] = ..., lease_seconds: _Optional[float] = ..., turn: _Optional[_Union[_turn_pb2.Turn, _Mapping]] = ..., state: _Optional[_Union[_common_pb2.DialogueState, _Mapping]] = ..., history: _Optional[_Iterable[_Union[_common_pb2.Utterance, _Mapping]]] = ..., steps: _Optional[_Mapping[str, bytes]] = ...) -> None: ...

class RecordStepRequest(_message.Message):
    __slots__ = ("lease", "name", "result")
    LEASE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    lease: Lease
    name: str
    result: bytes
    def __init__(self, lease: _Optional[_Union[Lease, _Mapping]] = ..., name: _Optional[str] = ..., result: _Optional[bytes] = ...) -> None: ...

class ReleaseRequest(_message.Message):
    __slots__ = ("lease", "retry_after_seconds")
    LEASE_FIELD_NUMBER: _ClassVar[int]
    RETRY_AFTER_SECONDS_FIELD_NUMBER: _ClassVar[int]
    lease: Lease
    retry_after_seconds: float
    def __init__(self, lease: _Optional[_Union[Lease, _Mapping]] = ..., retry_after_seconds: _Optional[float] = ...) -> None: ...

class CommitRequest(_message.Message):
    __slots__ = ("lease", "outcome")
    LEASE_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    lease: Lease
    outcome: _turn_pb2.Outcome
    def __init__(self, lease: _Optional[_Union[Lease, _Mapping]] = ..., outcome: _Optional[_Union[_turn_pb2.Outcome, _Mapping]] = ...) -> None: ...

class Blob(_message.Message):
    __slots__ = ("content",)
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    content: bytes
    def __init__(self, content: _Optional[bytes] = ...) -> None: ...

class BlobRef(_message.Message):
    __slots__ = ("digest",)
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    digest: str
    def __init__(self, digest: _Optional[str] = ...) -> None: ...

class AgentVersion(_message.Message):
    __slots__ = ("ref", "definition", "blob_digests")
    REF_FIELD_NUMBER: _ClassVar[int]
    DEFINITION_FIELD_NUMBER: _ClassVar[int]
    BLOB_DIGESTS_FIELD_NUMBER: _ClassVar[int]
    ref: _common_pb2.AgentRef
    definition: str
    blob_digests: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, ref: _Optional[_Union[_common_pb2.AgentRef, _Mapping]] = ..., definition: _Optional[str] = ..., blob_digests: _Optional[_Iterable[str]] = ...) -> None: ...

class ActivateAgentRequest(_message.Message):
    __slots__ = ("ref", "from_files")
    REF_FIELD_NUMBER: _ClassVar[int]
    FROM_FILES_FIELD_NUMBER: _ClassVar[int]
    ref: _common_pb2.AgentRef
    from_files: bool
    def __init__(self, ref: _Optional[_Union[_common_pb2.AgentRef, _Mapping]] = ..., from_files: _Optional[bool] = ...) -> None: ...

class AgentList(_message.Message):
    __slots__ = ("agents",)
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    agents: _containers.RepeatedCompositeFieldContainer[_common_pb2.AgentRef]
    def __init__(self, agents: _Optional[_Iterable[_Union[_common_pb2.AgentRef, _Mapping]]] = ...) -> None: ...
