# Generated from kibitz/contracts/v1/errand.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import errand_pb2

_SERVICE = errand_pb2.DESCRIPTOR.services_by_name["ErrandService"]


class ErrandClient(Client):
    async def run(self, request: errand_pb2.Errand) -> errand_pb2.ErrandResult:
        return await self._caller.unary(_SERVICE.methods_by_name["Run"], request, errand_pb2.ErrandResult)


class ErrandServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def run(self, request: errand_pb2.Errand) -> errand_pb2.ErrandResult: ...
