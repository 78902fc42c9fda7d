# Generated from kibitz/contracts/v1/tag_interpreter.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import response_pb2, tag_interpreter_pb2

_SERVICE = tag_interpreter_pb2.DESCRIPTOR.services_by_name["TagInterpreterService"]


class TagInterpreterClient(Client):
    def generate(self, request: tag_interpreter_pb2.GenerateRequest) -> AsyncGenerator[response_pb2.ReplyPiece, None]:
        return self._caller.stream(_SERVICE.methods_by_name["Generate"], request, response_pb2.ReplyPiece)


class TagInterpreterServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    def generate(
        self, request: tag_interpreter_pb2.GenerateRequest
    ) -> AsyncGenerator[response_pb2.ReplyPiece, None]: ...
