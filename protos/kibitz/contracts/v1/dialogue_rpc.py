# Generated from kibitz/contracts/v1/dialogue.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from google.protobuf import empty_pb2

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.stored.v1 import events_pb2
from kibitz.contracts.v1 import dialogue_pb2

_SERVICE = dialogue_pb2.DESCRIPTOR.services_by_name["DialogueService"]


class DialogueClient(Client):
    async def assign_conversations(self, request: events_pb2.RoomUnsorted) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["AssignConversations"], request, empty_pb2.Empty)


class DialogueServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def assign_conversations(self, request: events_pb2.RoomUnsorted) -> empty_pb2.Empty: ...
