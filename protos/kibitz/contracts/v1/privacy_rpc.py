# Generated from kibitz/contracts/v1/privacy.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from google.protobuf import empty_pb2

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.stored.v1 import memory_pb2
from kibitz.contracts.v1 import privacy_pb2

_SERVICE = privacy_pb2.DESCRIPTOR.services_by_name["PrivacyService"]


class PrivacyClient(Client):
    async def find_messages(self, request: privacy_pb2.FindMessagesRequest) -> privacy_pb2.FoundMessages:
        return await self._caller.unary(_SERVICE.methods_by_name["FindMessages"], request, privacy_pb2.FoundMessages)

    async def blank(self, request: privacy_pb2.BlankRequest) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["Blank"], request, empty_pb2.Empty)

    async def retract(self, request: memory_pb2.Retraction) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["Retract"], request, empty_pb2.Empty)

    async def drop_constraint(self, request: privacy_pb2.DropConstraintRequest) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["DropConstraint"], request, empty_pb2.Empty)

    async def edit(self, request: privacy_pb2.EditRequest) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["Edit"], request, empty_pb2.Empty)

    async def expire(self, request: privacy_pb2.ExpireRequest) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["Expire"], request, empty_pb2.Empty)

    async def erase_user(self, request: privacy_pb2.UserRef) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["EraseUser"], request, empty_pb2.Empty)


class PrivacyServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def find_messages(self, request: privacy_pb2.FindMessagesRequest) -> privacy_pb2.FoundMessages: ...

    @abstractmethod
    async def blank(self, request: privacy_pb2.BlankRequest) -> empty_pb2.Empty: ...

    @abstractmethod
    async def retract(self, request: memory_pb2.Retraction) -> empty_pb2.Empty: ...

    @abstractmethod
    async def drop_constraint(self, request: privacy_pb2.DropConstraintRequest) -> empty_pb2.Empty: ...

    @abstractmethod
    async def edit(self, request: privacy_pb2.EditRequest) -> empty_pb2.Empty: ...

    @abstractmethod
    async def expire(self, request: privacy_pb2.ExpireRequest) -> empty_pb2.Empty: ...

    @abstractmethod
    async def erase_user(self, request: privacy_pb2.UserRef) -> empty_pb2.Empty: ...
