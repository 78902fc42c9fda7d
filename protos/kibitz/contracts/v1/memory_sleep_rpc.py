# Generated from kibitz/contracts/v1/memory_sleep.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import memory_sleep_pb2

_SERVICE = memory_sleep_pb2.DESCRIPTOR.services_by_name["MemorySleepService"]


class MemorySleepClient(Client):
    async def recollect(self, request: memory_sleep_pb2.RecollectRequest) -> memory_sleep_pb2.Recollection:
        return await self._caller.unary(_SERVICE.methods_by_name["Recollect"], request, memory_sleep_pb2.Recollection)


class MemorySleepServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def recollect(self, request: memory_sleep_pb2.RecollectRequest) -> memory_sleep_pb2.Recollection: ...
