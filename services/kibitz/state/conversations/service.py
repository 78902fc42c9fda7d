"""Serves conversations to the owner's pages, and keeps their index current."""

from contextlib import suppress
from functools import partial

from kibitz.contracts.v1 import conversations_pb2 as contract
from kibitz.contracts.v1.conversations_rpc import ConversationsServicer
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.errors import UnwritableError
from kibitz.state.conversations import indexing
from kibitz.state.conversations.search import search
from kibitz.state.conversations.transcripts import read_transcript

_INDEX_SECONDS = 5


class ConversationsService(ConversationsServicer):
    def __init__(self, runtime: Runtime) -> None:
        self._database = runtime.database

    async def read_conversation(self, request: contract.ReadConversationRequest) -> contract.Transcript:
        return await self._database.read(lambda db: read_transcript(db, request))

    async def search_conversations(self, request: contract.SearchConversationsRequest) -> contract.FoundConversations:
        if await self._database.read(indexing.is_behind):
            with suppress(UnwritableError):  # With a full disk, what is indexed can still be found.
                await self._database.transact(indexing.index_newest)
        return await self._database.read(lambda db: search(db, request))


async def start(runtime: Runtime) -> None:
    await runtime.serve(ConversationsService(runtime))
    runtime.every(_INDEX_SECONDS, "Indexing messages", partial(indexing.catch_up, runtime.database))
    runtime.every(_INDEX_SECONDS, "Unindexing deleted words", partial(indexing.drop_deleted_words, runtime.database))
