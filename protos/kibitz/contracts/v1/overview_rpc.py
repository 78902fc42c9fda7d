# Generated from kibitz/contracts/v1/overview.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from google.protobuf import empty_pb2

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import overview_pb2

_SERVICE = overview_pb2.DESCRIPTOR.services_by_name["OverviewService"]


class OverviewClient(Client):
    async def find_turns(self, request: overview_pb2.FindTurnsRequest) -> overview_pb2.FoundTurns:
        return await self._caller.unary(_SERVICE.methods_by_name["FindTurns"], request, overview_pb2.FoundTurns)

    async def get_queue(self, request: empty_pb2.Empty) -> overview_pb2.Queue:
        return await self._caller.unary(_SERVICE.methods_by_name["GetQueue"], request, overview_pb2.Queue)

    async def check_storage(self, request: empty_pb2.Empty) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["CheckStorage"], request, empty_pb2.Empty)

    async def list_chats(self, request: overview_pb2.ListChatsRequest) -> overview_pb2.ChatList:
        return await self._caller.unary(_SERVICE.methods_by_name["ListChats"], request, overview_pb2.ChatList)


class OverviewServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def find_turns(self, request: overview_pb2.FindTurnsRequest) -> overview_pb2.FoundTurns: ...

    @abstractmethod
    async def get_queue(self, request: empty_pb2.Empty) -> overview_pb2.Queue: ...

    @abstractmethod
    async def check_storage(self, request: empty_pb2.Empty) -> empty_pb2.Empty: ...

    @abstractmethod
    async def list_chats(self, request: overview_pb2.ListChatsRequest) -> overview_pb2.ChatList: ...
