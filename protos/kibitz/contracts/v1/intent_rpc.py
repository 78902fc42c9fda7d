# Generated from kibitz/contracts/v1/intent.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.stored.v1 import command_pb2
from kibitz.contracts.v1 import agent_pb2, intent_pb2

_SERVICE = intent_pb2.DESCRIPTOR.services_by_name["IntentService"]


class IntentClient(Client):
    def prepare(self, request: agent_pb2.AgentRef) -> AsyncGenerator[agent_pb2.Progress, None]:
        return self._caller.stream(_SERVICE.methods_by_name["Prepare"], request, agent_pb2.Progress)

    async def understand(self, request: intent_pb2.UnderstandRequest) -> command_pb2.Reading:
        return await self._caller.unary(_SERVICE.methods_by_name["Understand"], request, command_pb2.Reading)

    async def group(self, request: intent_pb2.GroupRequest) -> intent_pb2.Groups:
        return await self._caller.unary(_SERVICE.methods_by_name["Group"], request, intent_pb2.Groups)

    async def means(self, request: intent_pb2.MeaningRequest) -> intent_pb2.Meaning:
        return await self._caller.unary(_SERVICE.methods_by_name["Means"], request, intent_pb2.Meaning)


class IntentServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    def prepare(self, request: agent_pb2.AgentRef) -> AsyncGenerator[agent_pb2.Progress, None]: ...

    @abstractmethod
    async def understand(self, request: intent_pb2.UnderstandRequest) -> command_pb2.Reading: ...

    @abstractmethod
    async def group(self, request: intent_pb2.GroupRequest) -> intent_pb2.Groups: ...

    @abstractmethod
    async def means(self, request: intent_pb2.MeaningRequest) -> intent_pb2.Meaning: ...
