# Generated from kibitz/contracts/v1/sandbox_holder.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import code_exec_pb2, sandbox_holder_pb2

_SERVICE = sandbox_holder_pb2.DESCRIPTOR.services_by_name["SandboxHolderService"]


class SandboxHolderClient(Client):
    async def run_here(self, request: sandbox_holder_pb2.RunHereRequest) -> code_exec_pb2.RunResult:
        return await self._caller.unary(_SERVICE.methods_by_name["RunHere"], request, code_exec_pb2.RunResult)

    async def destroy(self, request: sandbox_holder_pb2.DestroyRequest) -> sandbox_holder_pb2.DestroyResult:
        return await self._caller.unary(_SERVICE.methods_by_name["Destroy"], request, sandbox_holder_pb2.DestroyResult)


class SandboxHolderServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def run_here(self, request: sandbox_holder_pb2.RunHereRequest) -> code_exec_pb2.RunResult: ...

    @abstractmethod
    async def destroy(self, request: sandbox_holder_pb2.DestroyRequest) -> sandbox_holder_pb2.DestroyResult: ...
