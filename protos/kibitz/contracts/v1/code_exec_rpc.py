# Generated from kibitz/contracts/v1/code_exec.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import code_exec_pb2

_SERVICE = code_exec_pb2.DESCRIPTOR.services_by_name["CodeExecService"]


class CodeExecClient(Client):
    async def run(self, request: code_exec_pb2.RunRequest) -> code_exec_pb2.RunResult:
        return await self._caller.unary(_SERVICE.methods_by_name["Run"], request, code_exec_pb2.RunResult)


class CodeExecServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def run(self, request: code_exec_pb2.RunRequest) -> code_exec_pb2.RunResult: ...
