# Generated from kibitz/contracts/v1/source.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from google.protobuf import empty_pb2

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import source_pb2

_SERVICE = source_pb2.DESCRIPTOR.services_by_name["SourceService"]


class SourceClient(Client):
    async def reload(self, request: empty_pb2.Empty) -> source_pb2.Reloaded:
        return await self._caller.unary(_SERVICE.methods_by_name["Reload"], request, source_pb2.Reloaded)


class SourceServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def reload(self, request: empty_pb2.Empty) -> source_pb2.Reloaded: ...
