# Generated from kibitz/contracts/v1/outbox.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from google.protobuf import empty_pb2

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import outbox_pb2

_SERVICE = outbox_pb2.DESCRIPTOR.services_by_name["OutboxService"]


class OutboxClient(Client):
    async def take(self, request: outbox_pb2.TakeRequest) -> outbox_pb2.OutboxEntries:
        return await self._caller.unary(_SERVICE.methods_by_name["Take"], request, outbox_pb2.OutboxEntries)

    async def settle(self, request: outbox_pb2.Settlement) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["Settle"], request, empty_pb2.Empty)


class OutboxServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def take(self, request: outbox_pb2.TakeRequest) -> outbox_pb2.OutboxEntries: ...

    @abstractmethod
    async def settle(self, request: outbox_pb2.Settlement) -> empty_pb2.Empty: ...
