from google.protobuf import empty_pb2 as _empty_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class PermitRequest(_message.Message):
    __slots__ = ("server", "digest", "interval_seconds", "has_waited")
    SERVER_FIELD_NUMBER: _ClassVar[int]
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    INTERVAL_SECONDS_FIELD_NUMBER: _ClassVar[int]
    HAS_WAITED_FIELD_NUMBER: _ClassVar[int]
    server: str
    digest: str
    interval_seconds: float
    has_waited: bool
    def __init__(self, server: _Optional[str] = ..., digest: _Optional[str] = ..., interval_seconds: _Optional[float] = ..., has_waited: _Optional[bool] = ...) -> None: ...

class Permit(_message.Message):
    __slots__ = ("cached_answer", "wait_seconds")
    CACHED_ANSWER_FIELD_NUMBER: _ClassVar[int]
    WAIT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    cached_answer: bytes
    wait_seconds: float
    def __init__(self, cached_answer: _Optional[bytes] = ..., wait_seconds: _Optional[float] = ...) -> None: ...

class GeocoderAnswer(_message.Message):
    __slots__ = ("digest", "encrypted")
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    ENCRYPTED_FIELD_NUMBER: _ClassVar[int]
    digest: str
    encrypted: bytes
    def __init__(self, digest: _Optional[str] = ..., encrypted: _Optional[bytes] = ...) -> None: ...

class GeocoderPause(_message.Message):
    __slots__ = ("server", "seconds")
    SERVER_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    server: str
    seconds: float
    def __init__(self, server: _Optional[str] = ..., seconds: _Optional[float] = ...) -> None: ...
