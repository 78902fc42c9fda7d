# Generated from kibitz/contracts/v1/signing.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import signing_pb2

_SERVICE = signing_pb2.DESCRIPTOR.services_by_name["SigningService"]


class SigningClient(Client):
    async def get_signing_key(self, request: signing_pb2.SigningPurpose) -> signing_pb2.SigningKey:
        return await self._caller.unary(_SERVICE.methods_by_name["GetSigningKey"], request, signing_pb2.SigningKey)


class SigningServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def get_signing_key(self, request: signing_pb2.SigningPurpose) -> signing_pb2.SigningKey: ...
