from google.protobuf import empty_pb2 as _empty_pb2
from kibitz.contracts.stored.v1 import events_pb2 as _events_pb2
from google.protobuf import descriptor as _descriptor
from typing import ClassVar as _ClassVar

DESCRIPTOR: _descriptor.FileDescriptor
