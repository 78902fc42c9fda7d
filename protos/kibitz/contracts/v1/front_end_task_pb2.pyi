from kibitz.contracts.stored.v1 import message_pb2 as _message_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class FrontEndTask(_message.Message):
    __slots__ = ("agent", "instructions", "messages", "max_tokens")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    INSTRUCTIONS_FIELD_NUMBER: _ClassVar[int]
    MESSAGES_FIELD_NUMBER: _ClassVar[int]
    MAX_TOKENS_FIELD_NUMBER: _ClassVar[int]
    agent: str
    instructions: str
    messages: _containers.RepeatedCompositeFieldContainer[_message_pb2.Utterance]
    max_tokens: int
    def __init__(self, agent: _Optional[str] = ..., instructions: _Optional[str] = ..., messages: _Optional[_Iterable[_Union[_message_pb2.Utterance, _Mapping]]] = ..., max_tokens: _Optional[int] = ...) -> None: ...

class FrontEndTaskResult(_message.Message):
    __slots__ = ("text", "usage")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    text: str
    usage: _message_pb2.Usage
    def __init__(self, text: _Optional[str] = ..., usage: _Optional[_Union[_message_pb2.Usage, _Mapping]] = ...) -> None: ...
