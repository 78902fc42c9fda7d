"""A page of a conversation, as the owner and staff read it."""

from datetime import UTC, datetime
from functools import partial
from typing import Annotated

from pydantic import BaseModel, Field

from kibitz.contracts.stored.v1.message_pb2 import ROLE_ASSISTANT, Role
from kibitz.contracts.v1 import conversations_pb2 as contract
from kibitz.contracts.v1.conversations_rpc import ConversationsClient
from kibitz.gateway.http.web.exchanges import Status, status_of
from kibitz.gateway.http.web.rendering import render_each, render_plain
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.agents.turns.results import outcome_of
from kibitz.shared.platform.storable import storable
from kibitz.shared.platform.workers.processes import TooHeavyError

_Number = Annotated[int | None, Field(ge=0, lt=2**53)]


class Page(BaseModel):
    """Which messages, by their numbers. With none of these, the last ones."""

    before: _Number = None
    after: _Number = None
    around: _Number = None


class TranscriptTurn(BaseModel):
    id: str
    status: Status
    outcome: str | None
    rating: int | None
    question: str
    text: str = Field(description="What the person was shown, also if the turn failed or was stopped.")
    branches_from: int | None = Field(description="The number of an older reply that it follows. Zero for the start.")


class TranscriptMessage(BaseModel):
    id: str
    number: int
    role: str
    user: str
    name: str
    text: str = Field(description="Empty once it is forgotten.")
    html: str = Field("", description="Of the bot's own messages, rendered and sanitised.")
    sent_at: datetime
    is_abandoned: bool
    attachments: list[str]
    turns: list[TranscriptTurn] = Field(description="A reply's turn, or a message's turns that gave no reply.")


class Transcript(BaseModel):
    id: str
    agent: str
    user: str | None
    channel: str | None
    messages: list[TranscriptMessage]
    has_earlier: bool
    has_later: bool


async def read_transcript(runtime: Runtime, conversation_id: str, page: Page) -> Transcript:
    request = contract.ReadConversationRequest(id=storable(conversation_id), **page.model_dump(exclude_none=True))
    found = await runtime.client(ConversationsClient).read_conversation(request)
    attached = {
        each.turn.message.id: [file.name for file in each.turn.options.attachments]
        for message in found.messages
        for each in message.turns
    }
    messages = [_message(each, attached.get(each.stored.message.id, [])) for each in found.messages]
    replies = [
        shown
        for shown, each in zip(messages, found.messages, strict=True)
        if each.stored.message.role == ROLE_ASSISTANT
    ]
    for reply, html in zip(replies, await render_replies(runtime, [each.text for each in replies]), strict=True):
        reply.html = html
    return Transcript(
        id=conversation_id,
        agent=found.room.agent,
        user=found.room.owner or None,
        channel=None if found.room.owner else found.room.name,
        messages=messages,
        has_earlier=found.has_earlier,
        has_later=found.has_later,
    )


async def render_replies(runtime: Runtime, texts: list[str]) -> list[str]:
    try:
        return await runtime.workers.short_jobs.run("owner", partial(render_each, texts)) if texts else []
    except TooHeavyError:
        return [*map(render_plain, texts)]


def _message(found: contract.TranscriptMessage, attachments: list[str]) -> TranscriptMessage:
    message = found.stored.message
    return TranscriptMessage(
        id=message.id,
        number=found.stored.number,
        role=Role.Name(message.role).removeprefix("ROLE_").lower(),
        user=message.user,
        name=message.name,
        text=message.text,
        sent_at=datetime.fromtimestamp(message.sent_at, UTC),
        is_abandoned=found.is_abandoned,
        attachments=attachments,
        turns=[*map(_turn, found.turns)],
    )


def _turn(found: contract.TranscriptTurn) -> TranscriptTurn:
    turn = found.turn
    return TranscriptTurn(
        id=turn.id,
        status=status_of(turn),
        outcome=outcome_of(turn),
        rating=found.rating or None,
        question=turn.message.text,
        text=turn.outcome.text,
        branches_from=found.branches_from if found.HasField("branches_from") else None,
    )
