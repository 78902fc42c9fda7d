# Generated from kibitz/contracts/v1/handoff.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import handoff_pb2, turn_pb2

_SERVICE = handoff_pb2.DESCRIPTOR.services_by_name["HandoffService"]


class HandoffClient(Client):
    async def list_handoffs(self, request: handoff_pb2.ListHandoffsRequest) -> handoff_pb2.HandoffList:
        return await self._caller.unary(_SERVICE.methods_by_name["ListHandoffs"], request, handoff_pb2.HandoffList)

    async def get_handoff(self, request: handoff_pb2.HandoffRef) -> handoff_pb2.HandoffDetails:
        return await self._caller.unary(_SERVICE.methods_by_name["GetHandoff"], request, handoff_pb2.HandoffDetails)

    async def reply(self, request: handoff_pb2.StaffReply) -> turn_pb2.RoomMessage:
        return await self._caller.unary(_SERVICE.methods_by_name["Reply"], request, turn_pb2.RoomMessage)

    async def note_answer(self, request: handoff_pb2.StaffAnswer) -> handoff_pb2.Handoff:
        return await self._caller.unary(_SERVICE.methods_by_name["NoteAnswer"], request, handoff_pb2.Handoff)

    async def close(self, request: handoff_pb2.HandoffRef) -> handoff_pb2.Handoff:
        return await self._caller.unary(_SERVICE.methods_by_name["Close"], request, handoff_pb2.Handoff)

    async def list_replies(self, request: handoff_pb2.ListRepliesRequest) -> handoff_pb2.ReplyList:
        return await self._caller.unary(_SERVICE.methods_by_name["ListReplies"], request, handoff_pb2.ReplyList)


class HandoffServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def list_handoffs(self, request: handoff_pb2.ListHandoffsRequest) -> handoff_pb2.HandoffList: ...

    @abstractmethod
    async def get_handoff(self, request: handoff_pb2.HandoffRef) -> handoff_pb2.HandoffDetails: ...

    @abstractmethod
    async def reply(self, request: handoff_pb2.StaffReply) -> turn_pb2.RoomMessage: ...

    @abstractmethod
    async def note_answer(self, request: handoff_pb2.StaffAnswer) -> handoff_pb2.Handoff: ...

    @abstractmethod
    async def close(self, request: handoff_pb2.HandoffRef) -> handoff_pb2.Handoff: ...

    @abstractmethod
    async def list_replies(self, request: handoff_pb2.ListRepliesRequest) -> handoff_pb2.ReplyList: ...
