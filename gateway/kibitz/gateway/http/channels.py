"""Recording what is said in a channel."""

from datetime import UTC, datetime

from fastapi import APIRouter
from pydantic import BaseModel, Field, field_validator

from kibitz.contracts.v1.archive_pb2 import RecordRequest
from kibitz.contracts.v1.archive_rpc import ArchiveClient
from kibitz.contracts.v1.common_pb2 import Utterance
from kibitz.contracts.v1.dialogue_rpc import DialogueClient
from kibitz.contracts.v1.events_pb2 import RoomUnsorted
from kibitz.gateway.http.access import MEBIBYTE, ClientRoute
from kibitz.gateway.http.context import WithContext
from kibitz.shared.turns.submission import MAX_RECORDED_MESSAGES, channel_room, utterance_of

_FIRST_YEAR, _LAST_YEAR = 1900, 2999


class _BatchRoute(ClientRoute):
    max_body_bytes = 32 * MEBIBYTE


router = APIRouter(route_class=_BatchRoute, tags=["channels"])


class Message(BaseModel):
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


class Batch(BaseModel):
    agent: str
    messages: list[Message] = Field(max_length=MAX_RECORDED_MESSAGES)


class Placed(BaseModel):
    id: str
    conversation: str


class Recorded(BaseModel):
    messages: list[Placed]


@router.post("/v1/channels/{channel:path}/messages")
async def record_messages(channel: str, body: Batch, context: WithContext) -> Recorded:
    """Records messages in order, with no reply, and says which conversation each belongs to."""
    context.check_served(body.agent)
    request = RecordRequest(
        room=channel_room(body.agent, channel), messages=[each.utterance() for each in body.messages]
    )
    archive = context.runtime.client(ArchiveClient)
    recorded = await archive.record(request)
    if not all(each.conversation_id for each in recorded.messages):
        await context.runtime.client(DialogueClient).sort(RoomUnsorted(room_id=recorded.room.id))
        recorded = await archive.record(request)
    return Recorded(
        messages=[Placed(id=each.message.id, conversation=each.conversation_id) for each in recorded.messages]
    )
