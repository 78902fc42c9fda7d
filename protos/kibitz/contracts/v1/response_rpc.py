# Generated from kibitz/contracts/v1/response.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import response_pb2

_SERVICE = response_pb2.DESCRIPTOR.services_by_name["ResponseService"]


class ResponseClient(Client):
    def reply(self, request: response_pb2.ReplyRequest) -> AsyncGenerator[response_pb2.ReplyPiece, None]:
        return self._caller.stream(_SERVICE.methods_by_name["Reply"], request, response_pb2.ReplyPiece)


class ResponseServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    def reply(self, request: response_pb2.ReplyRequest) -> AsyncGenerator[response_pb2.ReplyPiece, None]: ...
