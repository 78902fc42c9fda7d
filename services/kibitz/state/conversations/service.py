"""Serves conversations to the owner's pages."""

from kibitz.contracts.v1 import conversations_pb2 as contract
from kibitz.contracts.v1.conversations_rpc import ConversationsServicer
from kibitz.shared.agents.runtime import Runtime
from kibitz.state.conversations.transcripts import read_transcript


class ConversationsService(ConversationsServicer):
    def __init__(self, runtime: Runtime) -> None:
        self._read = runtime.database.read

    async def read_conversation(self, request: contract.ReadConversationRequest) -> contract.Transcript:
        return await self._read(lambda db: read_transcript(db, request))
