# Generated from kibitz/contracts/v1/conversations.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import conversations_pb2

_SERVICE = conversations_pb2.DESCRIPTOR.services_by_name["ConversationsService"]


class ConversationsClient(Client):
    async def read_conversation(
        self, request: conversations_pb2.ReadConversationRequest
    ) -> conversations_pb2.Transcript:
        return await self._caller.unary(
            _SERVICE.methods_by_name["ReadConversation"], request, conversations_pb2.Transcript
        )

    async def search_conversations(
        self, request: conversations_pb2.SearchConversationsRequest
    ) -> conversations_pb2.FoundConversations:
        return await self._caller.unary(
            _SERVICE.methods_by_name["SearchConversations"], request, conversations_pb2.FoundConversations
        )


class ConversationsServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def read_conversation(
        self, request: conversations_pb2.ReadConversationRequest
    ) -> conversations_pb2.Transcript: ...

    @abstractmethod
    async def search_conversations(
        self, request: conversations_pb2.SearchConversationsRequest
    ) -> conversations_pb2.FoundConversations: ...
