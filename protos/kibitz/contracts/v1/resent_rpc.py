# Generated from kibitz/contracts/v1/resent.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import resent_pb2

_SERVICE = resent_pb2.DESCRIPTOR.services_by_name["ResentService"]


class ResentClient(Client):
    async def locate(self, request: resent_pb2.Resent) -> resent_pb2.Location:
        return await self._caller.unary(_SERVICE.methods_by_name["Locate"], request, resent_pb2.Location)


class ResentServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def locate(self, request: resent_pb2.Resent) -> resent_pb2.Location: ...
