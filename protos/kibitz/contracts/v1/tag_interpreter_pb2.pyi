from kibitz.contracts.stored.v1 import message_pb2 as _message_pb2
from kibitz.contracts.stored.v1 import turn_pb2 as _turn_pb2
from kibitz.contracts.v1 import response_pb2 as _response_pb2
from kibitz.contracts.v1 import retrieval_pb2 as _retrieval_pb2
from kibitz.contracts.v1 import turn_pb2 as _turn_pb2_1
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GenerateRequest(_message.Message):
    __slots__ = ("context", "messages", "searches", "without_tools", "documents")
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    MESSAGES_FIELD_NUMBER: _ClassVar[int]
    SEARCHES_FIELD_NUMBER: _ClassVar[int]
    WITHOUT_TOOLS_FIELD_NUMBER: _ClassVar[int]
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    context: _turn_pb2_1.TurnContext
    messages: _containers.RepeatedCompositeFieldContainer[PromptMessage]
    searches: _containers.RepeatedCompositeFieldContainer[_retrieval_pb2.SearchRequest]
    without_tools: bool
    documents: DocumentsRead
    def __init__(self, context: _Optional[_Union[_turn_pb2_1.TurnContext, _Mapping]] = ..., messages: _Optional[_Iterable[_Union[PromptMessage, _Mapping]]] = ..., searches: _Optional[_Iterable[_Union[_retrieval_pb2.SearchRequest, _Mapping]]] = ..., without_tools: _Optional[bool] = ..., documents: _Optional[_Union[DocumentsRead, _Mapping]] = ...) -> None: ...

class DocumentsRead(_message.Message):
    __slots__ = ("passages", "shown_numbers")
    PASSAGES_FIELD_NUMBER: _ClassVar[int]
    SHOWN_NUMBERS_FIELD_NUMBER: _ClassVar[int]
    passages: _containers.RepeatedCompositeFieldContainer[_turn_pb2.Citation]
    shown_numbers: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, passages: _Optional[_Iterable[_Union[_turn_pb2.Citation, _Mapping]]] = ..., shown_numbers: _Optional[_Iterable[int]] = ...) -> None: ...

class PromptMessage(_message.Message):
    __slots__ = ("role", "text", "images")
    ROLE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    role: str
    text: str
    images: _containers.RepeatedCompositeFieldContainer[_message_pb2.File]
    def __init__(self, role: _Optional[str] = ..., text: _Optional[str] = ..., images: _Optional[_Iterable[_Union[_message_pb2.File, _Mapping]]] = ...) -> None: ...
