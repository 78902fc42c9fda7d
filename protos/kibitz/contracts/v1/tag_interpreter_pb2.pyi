from kibitz.contracts.v1 import common_pb2 as _common_pb2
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
    images: _containers.RepeatedCompositeFieldContainer[_turn_pb2.File]
    def __init__(self, role: _Optional[str] = ..., text: _Optional[str] = ..., images: _Optional[_Iterable[_Union[_turn_pb2.File, _Mapping]]] = ...) -> None: ...

class ModelStep(_message.Message):
    __slots__ = ("text", "tool_calls", "usage", "cut_short", "reasoning", "images_unseen")
    class Call(_message.Message):
        __slots__ = ("id", "name", "arguments_json")
        ID_FIELD_NUMBER: _ClassVar[int]
        NAME_FIELD_NUMBER: _ClassVar[int]
        ARGUMENTS_JSON_FIELD_NUMBER: _ClassVar[int]
        id: str
        name: str
        arguments_json: str
        def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., arguments_json: _Optional[str] = ...) -> None: ...
    TEXT_FIELD_NUMBER: _ClassVar[int]
    TOOL_CALLS_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    CUT_SHORT_FIELD_NUMBER: _ClassVar[int]
    REASONING_FIELD_NUMBER: _ClassVar[int]
    IMAGES_UNSEEN_FIELD_NUMBER: _ClassVar[int]
    text: str
    tool_calls: _containers.RepeatedCompositeFieldContainer[ModelStep.Call]
    usage: _common_pb2.Usage
    cut_short: bool
    reasoning: str
    images_unseen: bool
    def __init__(self, text: _Optional[str] = ..., tool_calls: _Optional[_Iterable[_Union[ModelStep.Call, _Mapping]]] = ..., usage: _Optional[_Union[_common_pb2.Usage, _Mapping]] = ..., cut_short: _Optional[bool] = ..., reasoning: _Optional[str] = ..., images_unseen: _Optional[bool] = ...) -> None: ...

class TagResult(_message.Message):
    __slots__ = ("text", "failed", "files", "notices", "usage", "attributes")
    class AttributesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    TEXT_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    ATTRIBUTES_FIELD_NUMBER: _ClassVar[int]
    text: str
    failed: bool
    files: _containers.RepeatedCompositeFieldContainer[_turn_pb2.File]
    notices: _containers.RepeatedScalarFieldContainer[str]
    usage: _common_pb2.Usage
    attributes: _containers.ScalarMap[str, str]
    def __init__(self, text: _Optional[str] = ..., failed: _Optional[bool] = ..., files: _Optional[_Iterable[_Union[_turn_pb2.File, _Mapping]]] = ..., notices: _Optional[_Iterable[str]] = ..., usage: _Optional[_Union[_common_pb2.Usage, _Mapping]] = ..., attributes: _Optional[_Mapping[str, str]] = ...) -> None: ...

class Transcript(_message.Message):
    __slots__ = ("chat_json",)
    CHAT_JSON_FIELD_NUMBER: _ClassVar[int]
    chat_json: str
    def __init__(self, chat_json: _Optional[str] = ...) -> None: ...
