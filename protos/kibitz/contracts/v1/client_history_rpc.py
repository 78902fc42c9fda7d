# Generated from kibitz/contracts/v1/client_history.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import client_history_pb2

_SERVICE = client_history_pb2.DESCRIPTOR.services_by_name["ClientHistoryService"]


class ClientHistoryClient(Client):
    async def locate(self, request: client_history_pb2.ClientHistory) -> client_history_pb2.HistoryLocation:
        return await self._caller.unary(_SERVICE.methods_by_name["Locate"], request, client_history_pb2.HistoryLocation)


class ClientHistoryServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def locate(self, request: client_history_pb2.ClientHistory) -> client_history_pb2.HistoryLocation: ...
