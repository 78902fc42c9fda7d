"""Recording a channel's messages without replying."""

import asyncio
from datetime import UTC, datetime

from fastapi import APIRouter
from pydantic import BaseModel, Field, field_validator

from kibitz.contracts.stored.v1.events_pb2 import RoomUnsorted
from kibitz.contracts.stored.v1.message_pb2 import Utterance
from kibitz.contracts.v1.dialogue_rpc import DialogueClient
from kibitz.contracts.v1.rooms_pb2 import RecordRequest
from kibitz.contracts.v1.rooms_rpc import RoomClient
from kibitz.gateway.http.access import LimitedRoute
from kibitz.gateway.http.bodies import MEBIBYTE
from kibitz.gateway.http.context import WithContext
from kibitz.shared.agents.turns.submission import MAX_RECORDED_MESSAGES, channel_room, check_record, utterance_of

_FIRST_YEAR, _LAST_YEAR = 1900, 2999
_CHUNK_CHARACTERS = 500_000


class _BatchRoute(LimitedRoute):
    max_body_bytes = 32 * MEBIBYTE


router = APIRouter(route_class=_BatchRoute, tags=["channels"])


class ChannelMessage(BaseModel):
    id: str
    user: str
    text: str
    sent_at: datetime | None = Field(None, description="ISO 8601, in UTC unless it says, or seconds since the epoch.")
    name: str | None = None
    reply_to: str | None = Field(None, description="A message's id or, for the bot's reply, its result's `turn`.")

    @field_validator("sent_at")
    @classmethod
    def _check_year(cls, sent_at: datetime | None) -> datetime | None:
        if sent_at and not _FIRST_YEAR <= sent_at.year <= _LAST_YEAR:
            raise ValueError(f"The year must be {_FIRST_YEAR} to {_LAST_YEAR}")
        return sent_at

    def utterance(self) -> Utterance:
        message = utterance_of(self.id, self.user, self.text, self.name, self.reply_to)
        if self.sent_at:
            message.sent_at = self.sent_at.replace(tzinfo=self.sent_at.tzinfo or UTC).timestamp()
        return message


class MessageBatch(BaseModel):
    agent: str
    messages: list[ChannelMessage] = Field(max_length=MAX_RECORDED_MESSAGES)


class RecordedMessage(BaseModel):
    id: str
    conversation: str


class RecordedBatch(BaseModel):
    messages: list[RecordedMessage]


@router.post("/v1/channels/{channel:path}/messages")
async def record_messages(channel: str, body: MessageBatch, context: WithContext) -> RecordedBatch:
    """Records messages in order, with no reply, and says which conversation each belongs to."""
    context.check_served(body.agent)
    room, room_client, chunks = channel_room(body.agent, channel), context.runtime.client(RoomClient), []
    # All are checked before any is stored.
    for messages in _chunks(body.messages):
        chunks.append(RecordRequest(room=room, messages=[each.utterance() for each in messages]))
        check_record(chunks[-1])
        await asyncio.sleep(0)
    body.messages.clear()
    placed = []
    for chunk in chunks:
        recorded = await room_client.record(chunk)
        if not all(each.conversation_id for each in recorded.messages):
            await context.runtime.client(DialogueClient).assign_conversations(RoomUnsorted(room_id=recorded.room.id))
            recorded = await room_client.record(chunk)
        placed += [RecordedMessage(id=each.message.id, conversation=each.conversation_id) for each in recorded.messages]
    return RecordedBatch(messages=placed)


def _chunks(messages: list[ChannelMessage]) -> list[list[ChannelMessage]]:
    """Splits a batch, because storing it holds the database's write lock, which turns wait for."""
    chunks: list[list[ChannelMessage]] = [[]]
    characters = 0
    for message in messages:
        if characters > _CHUNK_CHARACTERS:
            chunks.append([])
            characters = 0
        chunks[-1].append(message)
        characters += len(message.text)
    return chunks
