# Generated from kibitz/contracts/v1/erasure.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from google.protobuf import empty_pb2

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import erasure_pb2

_SERVICE = erasure_pb2.DESCRIPTOR.services_by_name["ErasureService"]


class ErasureClient(Client):
    async def erase(self, request: erasure_pb2.Erasure) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["Erase"], request, empty_pb2.Empty)


class ErasureServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def erase(self, request: erasure_pb2.Erasure) -> empty_pb2.Empty: ...
