# Generated from kibitz/contracts/v1/spending.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from google.protobuf import empty_pb2

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import spending_pb2

_SERVICE = spending_pb2.DESCRIPTOR.services_by_name["SpendingService"]


class SpendingClient(Client):
    async def spend(self, request: spending_pb2.SpendRequest) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["Spend"], request, empty_pb2.Empty)

    async def get_spending(self, request: spending_pb2.GetSpendingRequest) -> spending_pb2.Spending:
        return await self._caller.unary(_SERVICE.methods_by_name["GetSpending"], request, spending_pb2.Spending)


class SpendingServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def spend(self, request: spending_pb2.SpendRequest) -> empty_pb2.Empty: ...

    @abstractmethod
    async def get_spending(self, request: spending_pb2.GetSpendingRequest) -> spending_pb2.Spending: ...
