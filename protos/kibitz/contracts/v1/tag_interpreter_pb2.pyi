from kibitz.contracts.stored.v1 import message_pb2 as _message_pb2
from kibitz.contracts.v1 import response_pb2 as _response_pb2
from kibitz.contracts.v1 import retrieval_pb2 as _retrieval_pb2
from kibitz.contracts.v1 import turn_pb2 as _turn_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GenerateRequest(_message.Message):
    __slots__ = ("context", "messages", "searches", "without_tools")
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    MESSAGES_FIELD_NUMBER: _ClassVar[int]
    SEARCHES_FIELD_NUMBER: _ClassVar[int]
    WITHOUT_TOOLS_FIELD_NUMBER: _ClassVar[int]
    context: _turn_pb2.TurnContext
    messages: _containers.RepeatedCompositeFieldContainer[PromptMessage]
    searches: _containers.RepeatedCompositeFieldContainer[_retrieval_pb2.SearchRequest]
    without_tools: bool
    def __init__(self, context: _Optional[_Union[_turn_pb2.TurnContext, _Mapping]] = ..., messages: _Optional[_Iterable[_Union[PromptMessage, _Mapping]]] = ..., searches: _Optional[_Iterable[_Union[_retrieval_pb2.SearchRequest, _Mapping]]] = ..., without_tools: _Optional[bool] = ...) -> None: ...

class PromptMessage(_message.Message):
    __slots__ = ("role", "text", "images")
    ROLE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    role: str
    text: str
    images: _containers.RepeatedCompositeFieldContainer[_message_pb2.File]
    def __init__(self, role: _Optional[str] = ..., text: _Optional[str] = ..., images: _Optional[_Iterable[_Union[_message_pb2.File, _Mapping]]] = ...) -> None: ...
