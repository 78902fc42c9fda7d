# Generated from kibitz/contracts/v1/outcomes.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from google.protobuf import empty_pb2

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import outcomes_pb2

_SERVICE = outcomes_pb2.DESCRIPTOR.services_by_name["OutcomeService"]


class OutcomeClient(Client):
    async def rate(self, request: outcomes_pb2.Rating) -> outcomes_pb2.Rating:
        return await self._caller.unary(_SERVICE.methods_by_name["Rate"], request, outcomes_pb2.Rating)

    async def note_click(self, request: outcomes_pb2.Click) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["NoteClick"], request, empty_pb2.Empty)

    async def get_totals(self, request: outcomes_pb2.TotalsRequest) -> outcomes_pb2.Totals:
        return await self._caller.unary(_SERVICE.methods_by_name["GetTotals"], request, outcomes_pb2.Totals)


class OutcomeServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def rate(self, request: outcomes_pb2.Rating) -> outcomes_pb2.Rating: ...

    @abstractmethod
    async def note_click(self, request: outcomes_pb2.Click) -> empty_pb2.Empty: ...

    @abstractmethod
    async def get_totals(self, request: outcomes_pb2.TotalsRequest) -> outcomes_pb2.Totals: ...
