# Generated from kibitz/contracts/v1/front_end_task.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import front_end_task_pb2

_SERVICE = front_end_task_pb2.DESCRIPTOR.services_by_name["FrontEndTaskService"]


class FrontEndTaskClient(Client):
    async def run(self, request: front_end_task_pb2.FrontEndTask) -> front_end_task_pb2.FrontEndTaskResult:
        return await self._caller.unary(_SERVICE.methods_by_name["Run"], request, front_end_task_pb2.FrontEndTaskResult)


class FrontEndTaskServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def run(self, request: front_end_task_pb2.FrontEndTask) -> front_end_task_pb2.FrontEndTaskResult: ...
