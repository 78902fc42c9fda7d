from kibitz.contracts.v1 import agent_pb2 as _agent_pb2
from kibitz.contracts.v1 import turn_pb2 as _turn_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class UnsortedMessages(_message.Message):
    __slots__ = ("agent", "context", "fresh")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    FRESH_FIELD_NUMBER: _ClassVar[int]
    agent: _agent_pb2.AgentRef
    context: _containers.RepeatedCompositeFieldContainer[_turn_pb2.RoomMessage]
    fresh: _containers.RepeatedCompositeFieldContainer[_turn_pb2.RoomMessage]
    def __init__(self, agent: _Optional[_Union[_agent_pb2.AgentRef, _Mapping]] = ..., context: _Optional[_Iterable[_Union[_turn_pb2.RoomMessage, _Mapping]]] = ..., fresh: _Optional[_Iterable[_Union[_turn_pb2.RoomMessage, _Mapping]]] = ...) -> None: ...

class Placement(_message.Message):
    __slots__ = ("number", "conversation_id", "for_bot")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_ID_FIELD_NUMBER: _ClassVar[int]
    FOR_BOT_FIELD_NUMBER: _ClassVar[int]
    number: int
    conversation_id: str
    for_bot: bool
    def __init__(self, number: _Optional[int] = ..., conversation_id: _Optional[str] = ..., for_bot: _Optional[bool] = ...) -> None: ...

class Placements(_message.Message):
    __slots__ = ("placements",)
    PLACEMENTS_FIELD_NUMBER: _ClassVar[int]
    placements: _containers.RepeatedCompositeFieldContainer[Placement]
    def __init__(self, placements: _Optional[_Iterable[_Union[Placement, _Mapping]]] = ...) -> None: ...
