# Generated from kibitz/contracts/v1/knowledge.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import agent_pb2, knowledge_pb2

_SERVICE = knowledge_pb2.DESCRIPTOR.services_by_name["KnowledgeService"]


class KnowledgeClient(Client):
    def prepare(self, request: agent_pb2.AgentRef) -> AsyncGenerator[agent_pb2.Progress, None]:
        return self._caller.stream(_SERVICE.methods_by_name["Prepare"], request, agent_pb2.Progress)

    async def consult(self, request: knowledge_pb2.ConsultRequest) -> knowledge_pb2.ConsultResult:
        return await self._caller.unary(_SERVICE.methods_by_name["Consult"], request, knowledge_pb2.ConsultResult)


class KnowledgeServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    def prepare(self, request: agent_pb2.AgentRef) -> AsyncGenerator[agent_pb2.Progress, None]: ...

    @abstractmethod
    async def consult(self, request: knowledge_pb2.ConsultRequest) -> knowledge_pb2.ConsultResult: ...
