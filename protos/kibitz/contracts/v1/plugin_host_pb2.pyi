from google.protobuf import empty_pb2 as _empty_pb2
from kibitz.contracts.v1 import common_pb2 as _common_pb2
from kibitz.contracts.v1 import turn_pb2 as _turn_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Tool(_message.Message):
    __slots__ = ("name", "description", "parameters_json")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_JSON_FIELD_NUMBER: _ClassVar[int]
    name: str
    description: str
    parameters_json: str
    def __init__(self, name: _Optional[str] = ..., description: _Optional[str] = ..., parameters_json: _Optional[str] = ...) -> None: ...

class Toolbox(_message.Message):
    __slots__ = ("tools", "prompt_notes", "notices")
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    PROMPT_NOTES_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    tools: _containers.RepeatedCompositeFieldContainer[Tool]
    prompt_notes: _containers.RepeatedScalarFieldContainer[str]
    notices: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, tools: _Optional[_Iterable[_Union[Tool, _Mapping]]] = ..., prompt_notes: _Optional[_Iterable[str]] = ..., notices: _Optional[_Iterable[str]] = ...) -> None: ...

class CallToolRequest(_message.Message):
    __slots__ = ("context", "name", "arguments_json")
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_JSON_FIELD_NUMBER: _ClassVar[int]
    context: _turn_pb2.TurnContext
    name: str
    arguments_json: str
    def __init__(self, context: _Optional[_Union[_turn_pb2.TurnContext, _Mapping]] = ..., name: _Optional[str] = ..., arguments_json: _Optional[str] = ...) -> None: ...

class ToolResult(_message.Message):
    __slots__ = ("text", "failed", "files", "handover", "is_reply", "notes", "image_ids")
    class NotesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    TEXT_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    HANDOVER_FIELD_NUMBER: _ClassVar[int]
    IS_REPLY_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    IMAGE_IDS_FIELD_NUMBER: _ClassVar[int]
    text: str
    failed: bool
    files: _containers.RepeatedCompositeFieldContainer[_turn_pb2.File]
    handover: _turn_pb2.Handover
    is_reply: bool
    notes: _containers.ScalarMap[str, str]
    image_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, text: _Optional[str] = ..., failed: _Optional[bool] = ..., files: _Optional[_Iterable[_Union[_turn_pb2.File, _Mapping]]] = ..., handover: _Optional[_Union[_turn_pb2.Handover, _Mapping]] = ..., is_reply: _Optional[bool] = ..., notes: _Optional[_Mapping[str, str]] = ..., image_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class Visitor(_message.Message):
    __slots__ = ("agent", "user", "roles")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    ROLES_FIELD_NUMBER: _ClassVar[int]
    agent: _common_pb2.AgentRef
    user: str
    roles: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, agent: _Optional[_Union[_common_pb2.AgentRef, _Mapping]] = ..., user: _Optional[str] = ..., roles: _Optional[_Iterable[str]] = ...) -> None: ...

class Switch(_message.Message):
    __slots__ = ("name", "description", "enabled")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    ENABLED_FIELD_NUMBER: _ClassVar[int]
    name: str
    description: str
    enabled: bool
    def __init__(self, name: _Optional[str] = ..., description: _Optional[str] = ..., enabled: _Optional[bool] = ...) -> None: ...

class SwitchList(_message.Message):
    __slots__ = ("switches", "notices")
    SWITCHES_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    switches: _containers.RepeatedCompositeFieldContainer[Switch]
    notices: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, switches: _Optional[_Iterable[_Union[Switch, _Mapping]]] = ..., notices: _Optional[_Iterable[str]] = ...) -> None: ...

class SetSwitchRequest(_message.Message):
    __slots__ = ("visitor", "name", "enabled")
    VISITOR_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    ENABLED_FIELD_NUMBER: _ClassVar[int]
    visitor: Visitor
    name: str
    enabled: bool
    def __init__(self, visitor: _Optional[_Union[Visitor, _Mapping]] = ..., name: _Optional[str] = ..., enabled: _Optional[bool] = ...) -> None: ...

class Announcement(_message.Message):
    __slots__ = ("visitor", "connected", "disconnected", "model_changed")
    VISITOR_FIELD_NUMBER: _ClassVar[int]
    CONNECTED_FIELD_NUMBER: _ClassVar[int]
    DISCONNECTED_FIELD_NUMBER: _ClassVar[int]
    MODEL_CHANGED_FIELD_NUMBER: _ClassVar[int]
    visitor: Visitor
    connected: str
    disconnected: bool
    model_changed: bool
    def __init__(self, visitor: _Optional[_Union[Visitor, _Mapping]] = ..., connected: _Optional[str] = ..., disconnected: _Optional[bool] = ..., model_changed: _Optional[bool] = ...) -> None: ...
