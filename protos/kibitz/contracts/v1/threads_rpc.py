# Generated from kibitz/contracts/v1/threads.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import threads_pb2

_SERVICE = threads_pb2.DESCRIPTOR.services_by_name["ThreadService"]


class ThreadClient(Client):
    async def assign(self, request: threads_pb2.UnsortedMessages) -> threads_pb2.Placements:
        return await self._caller.unary(_SERVICE.methods_by_name["Assign"], request, threads_pb2.Placements)


class ThreadServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def assign(self, request: threads_pb2.UnsortedMessages) -> threads_pb2.Placements: ...
