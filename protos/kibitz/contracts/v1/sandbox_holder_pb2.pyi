from kibitz.contracts.v1 import code_exec_pb2 as _code_exec_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class RunHereRequest(_message.Message):
    __slots__ = ("run", "first")
    RUN_FIELD_NUMBER: _ClassVar[int]
    FIRST_FIELD_NUMBER: _ClassVar[int]
    run: _code_exec_pb2.RunRequest
    first: bool
    def __init__(self, run: _Optional[_Union[_code_exec_pb2.RunRequest, _Mapping]] = ..., first: _Optional[bool] = ...) -> None: ...

class DestroyRequest(_message.Message):
    __slots__ = ("user",)
    USER_FIELD_NUMBER: _ClassVar[int]
    user: str
    def __init__(self, user: _Optional[str] = ...) -> None: ...

class DestroyResult(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
