# Generated from kibitz/contracts/v1/gaps.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from google.protobuf import empty_pb2

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import gaps_pb2

_SERVICE = gaps_pb2.DESCRIPTOR.services_by_name["GapService"]


class GapClient(Client):
    async def list_gaps(self, request: gaps_pb2.ListGapsRequest) -> gaps_pb2.GapList:
        return await self._caller.unary(_SERVICE.methods_by_name["ListGaps"], request, gaps_pb2.GapList)

    async def dismiss_gap(self, request: gaps_pb2.GapRef) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["DismissGap"], request, empty_pb2.Empty)


class GapServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def list_gaps(self, request: gaps_pb2.ListGapsRequest) -> gaps_pb2.GapList: ...

    @abstractmethod
    async def dismiss_gap(self, request: gaps_pb2.GapRef) -> empty_pb2.Empty: ...
