# Generated from kibitz/contracts/api/v1/turns.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator

from kibitz.contracts.api.v1 import turns_pb2
from kibitz.contracts.rpc import Client, Servicer

_SERVICE = turns_pb2.DESCRIPTOR.services_by_name["TurnService"]


class TurnClient(Client):
    async def take_turn(self, request: turns_pb2.TurnRequest) -> turns_pb2.TurnResult:
        return await self._caller.unary(_SERVICE.methods_by_name["TakeTurn"], request, turns_pb2.TurnResult)

    def stream_turn(self, request: turns_pb2.TurnRequest) -> AsyncGenerator[turns_pb2.TurnEvent, None]:
        return self._caller.stream(_SERVICE.methods_by_name["StreamTurn"], request, turns_pb2.TurnEvent)

    async def cancel_turn(self, request: turns_pb2.StoredTurn) -> turns_pb2.TurnResult:
        return await self._caller.unary(_SERVICE.methods_by_name["CancelTurn"], request, turns_pb2.TurnResult)

    async def rate_turn(self, request: turns_pb2.Rating) -> turns_pb2.Rating:
        return await self._caller.unary(_SERVICE.methods_by_name["RateTurn"], request, turns_pb2.Rating)

    async def list_replies(self, request: turns_pb2.RepliesRequest) -> turns_pb2.Replies:
        return await self._caller.unary(_SERVICE.methods_by_name["ListReplies"], request, turns_pb2.Replies)

    async def list_agents(self, request: turns_pb2.ListAgentsRequest) -> turns_pb2.AgentList:
        return await self._caller.unary(_SERVICE.methods_by_name["ListAgents"], request, turns_pb2.AgentList)

    async def put_file(self, request: turns_pb2.Upload) -> turns_pb2.File:
        return await self._caller.unary(_SERVICE.methods_by_name["PutFile"], request, turns_pb2.File)

    async def get_file(self, request: turns_pb2.FileRef) -> turns_pb2.Download:
        return await self._caller.unary(_SERVICE.methods_by_name["GetFile"], request, turns_pb2.Download)


class TurnServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def take_turn(self, request: turns_pb2.TurnRequest) -> turns_pb2.TurnResult: ...

    @abstractmethod
    def stream_turn(self, request: turns_pb2.TurnRequest) -> AsyncGenerator[turns_pb2.TurnEvent, None]: ...

    @abstractmethod
    async def cancel_turn(self, request: turns_pb2.StoredTurn) -> turns_pb2.TurnResult: ...

    @abstractmethod
    async def rate_turn(self, request: turns_pb2.Rating) -> turns_pb2.Rating: ...

    @abstractmethod
    async def list_replies(self, request: turns_pb2.RepliesRequest) -> turns_pb2.Replies: ...

    @abstractmethod
    async def list_agents(self, request: turns_pb2.ListAgentsRequest) -> turns_pb2.AgentList: ...

    @abstractmethod
    async def put_file(self, request: turns_pb2.Upload) -> turns_pb2.File: ...

    @abstractmethod
    async def get_file(self, request: turns_pb2.FileRef) -> turns_pb2.Download: ...
