# Generated from kibitz/contracts/v1/archive.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from google.protobuf import empty_pb2

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.stored.v1 import memory_pb2
from kibitz.contracts.v1 import archive_pb2, threads_pb2

_SERVICE = archive_pb2.DESCRIPTOR.services_by_name["ArchiveService"]


class ArchiveClient(Client):
    async def record(self, request: archive_pb2.RecordRequest) -> archive_pb2.MessageList:
        return await self._caller.unary(_SERVICE.methods_by_name["Record"], request, archive_pb2.MessageList)

    async def get_unsorted(self, request: archive_pb2.RoomRef) -> threads_pb2.UnsortedMessages:
        return await self._caller.unary(_SERVICE.methods_by_name["GetUnsorted"], request, threads_pb2.UnsortedMessages)

    async def place(self, request: archive_pb2.PlaceRequest) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["Place"], request, empty_pb2.Empty)

    async def list_rooms(self, request: archive_pb2.ListRoomsRequest) -> archive_pb2.RoomList:
        return await self._caller.unary(_SERVICE.methods_by_name["ListRooms"], request, archive_pb2.RoomList)

    async def list_messages(self, request: archive_pb2.ListMessagesRequest) -> archive_pb2.MessageList:
        return await self._caller.unary(_SERVICE.methods_by_name["ListMessages"], request, archive_pb2.MessageList)

    async def find_said(self, request: archive_pb2.FindSaidRequest) -> archive_pb2.SaidList:
        return await self._caller.unary(_SERVICE.methods_by_name["FindSaid"], request, archive_pb2.SaidList)

    async def blank(self, request: archive_pb2.BlankRequest) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["Blank"], request, empty_pb2.Empty)

    async def retract(self, request: memory_pb2.Retraction) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["Retract"], request, empty_pb2.Empty)

    async def drop_constraint(self, request: archive_pb2.DropConstraintRequest) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["DropConstraint"], request, empty_pb2.Empty)

    async def edit(self, request: archive_pb2.EditRequest) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["Edit"], request, empty_pb2.Empty)

    async def expire(self, request: archive_pb2.ExpireRequest) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["Expire"], request, empty_pb2.Empty)

    async def discard_uploads(self, request: archive_pb2.DiscardUploadsRequest) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["DiscardUploads"], request, empty_pb2.Empty)

    async def erase_user(self, request: archive_pb2.UserRef) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["EraseUser"], request, empty_pb2.Empty)


class ArchiveServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def record(self, request: archive_pb2.RecordRequest) -> archive_pb2.MessageList: ...

    @abstractmethod
    async def get_unsorted(self, request: archive_pb2.RoomRef) -> threads_pb2.UnsortedMessages: ...

    @abstractmethod
    async def place(self, request: archive_pb2.PlaceRequest) -> empty_pb2.Empty: ...

    @abstractmethod
    async def list_rooms(self, request: archive_pb2.ListRoomsRequest) -> archive_pb2.RoomList: ...

    @abstractmethod
    async def list_messages(self, request: archive_pb2.ListMessagesRequest) -> archive_pb2.MessageList: ...

    @abstractmethod
    async def find_said(self, request: archive_pb2.FindSaidRequest) -> archive_pb2.SaidList: ...

    @abstractmethod
    async def blank(self, request: archive_pb2.BlankRequest) -> empty_pb2.Empty: ...

    @abstractmethod
    async def retract(self, request: memory_pb2.Retraction) -> empty_pb2.Empty: ...

    @abstractmethod
    async def drop_constraint(self, request: archive_pb2.DropConstraintRequest) -> empty_pb2.Empty: ...

    @abstractmethod
    async def edit(self, request: archive_pb2.EditRequest) -> empty_pb2.Empty: ...

    @abstractmethod
    async def expire(self, request: archive_pb2.ExpireRequest) -> empty_pb2.Empty: ...

    @abstractmethod
    async def discard_uploads(self, request: archive_pb2.DiscardUploadsRequest) -> empty_pb2.Empty: ...

    @abstractmethod
    async def erase_user(self, request: archive_pb2.UserRef) -> empty_pb2.Empty: ...
