# Generated from kibitz/contracts/v1/homes.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from google.protobuf import empty_pb2

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import agent_pb2, homes_pb2

_SERVICE = homes_pb2.DESCRIPTOR.services_by_name["HomeService"]


class HomeClient(Client):
    async def get_home(self, request: agent_pb2.AgentRef) -> homes_pb2.Home:
        return await self._caller.unary(_SERVICE.methods_by_name["GetHome"], request, homes_pb2.Home)

    async def move_home(self, request: homes_pb2.MoveHomeRequest) -> homes_pb2.Home:
        return await self._caller.unary(_SERVICE.methods_by_name["MoveHome"], request, homes_pb2.Home)

    async def hold(self, request: homes_pb2.HoldRequest) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["Hold"], request, empty_pb2.Empty)

    async def open_draft(self, request: homes_pb2.OpenDraftRequest) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["OpenDraft"], request, empty_pb2.Empty)


class HomeServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def get_home(self, request: agent_pb2.AgentRef) -> homes_pb2.Home: ...

    @abstractmethod
    async def move_home(self, request: homes_pb2.MoveHomeRequest) -> homes_pb2.Home: ...

    @abstractmethod
    async def hold(self, request: homes_pb2.HoldRequest) -> empty_pb2.Empty: ...

    @abstractmethod
    async def open_draft(self, request: homes_pb2.OpenDraftRequest) -> empty_pb2.Empty: ...
