"""Staff list, answer and close hand-offs. A client fetches what staff have written to its user."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from kibitz.contracts.stored.v1.message_pb2 import ROLE_ASSISTANT, ROLE_STAFF
from kibitz.contracts.v1 import handoff_pb2 as contract
from kibitz.contracts.v1.handoff_rpc import HandoffClient
from kibitz.contracts.v1.turn_pb2 import RoomMessage
from kibitz.gateway.http.access import LimitedRoute
from kibitz.gateway.http.context import WithContext
from kibitz.gateway.turns.result import HandoffRef, State, public_state
from kibitz.shared.agents.turns.submission import (
    MAX_MESSAGE_CHARACTERS,
    channel_room,
    check_name,
    check_staff_reply,
    private_room,
)

router = APIRouter(route_class=LimitedRoute, tags=["handoffs"])

_ROLES = {ROLE_ASSISTANT: "assistant", ROLE_STAFF: "staff"}


class Message(BaseModel):
    id: str
    number: int = Field(description="Its place in the chat or channel.")
    role: Literal["user", "assistant", "staff"]
    user: str = Field(description="Who wrote it or, for the bot's and staff's, whom it answers.")
    name: str | None
    text: str
    sent_at: datetime


class Handoff(BaseModel):
    id: str
    agent: str
    user: str
    conversation: str
    channel: str | None
    text: str = Field(description="The message that asked for a person.")
    address: str | None = Field(description="An email address or a phone number that the person left.")
    last_message: Message
    opened_at: datetime
    waiting_since: datetime | None = Field(description="Null when staff had the last word.")
    expires_at: datetime | None
    closed_at: datetime | None
    closed_by: Literal["staff", "person", "no_answer", "idleness"] | None


class HandoffList(BaseModel):
    handoffs: list[Handoff]
    has_more: bool


class HandoffDetails(Handoff):
    messages: list[Message]
    state: State


class Reply(BaseModel):
    text: str = Field(description=f"At most {MAX_MESSAGE_CHARACTERS:,} characters.")
    name: str | None = Field(None, description="What the person sees the writer called.")
    id: str | None = Field(None, description="Sending an id again returns that message, and stores nothing.")


class Replies(BaseModel):
    messages: list[Message]
    cursor: int = Field(description="The next request's `after`.")
    handoffs: list[HandoffRef] = Field(description="Those that are open.")


def _time(seconds: float) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None


def _message(stored: RoomMessage) -> Message:
    said = stored.message
    fields = {"id": said.id, "user": said.user, "name": said.name or None, "text": said.text}
    role = _ROLES.get(said.role, "user")
    return Message.model_validate({**fields, "number": stored.number, "role": role, "sent_at": _time(said.sent_at)})


def _handoff(stored: contract.Handoff) -> Handoff:
    room, closed_by = stored.room, contract.Handoff.ClosedBy.Name(stored.closed_by).removeprefix("CLOSED_BY_").lower()
    return Handoff.model_validate(
        {
            "id": stored.id,
            "agent": room.agent,
            "user": stored.request.user,
            "conversation": room.name if room.owner else stored.conversation_id,
            "channel": None if room.owner else room.name,
            "text": stored.request.text,
            "address": stored.address or None,
            "last_message": _message(stored.last),
            "closed_by": closed_by if stored.closed_by else None,
            **{
                name: _time(getattr(stored, name)) for name in ("opened_at", "waiting_since", "expires_at", "closed_at")
            },
        }
    )


@router.get("/v1/handoffs")
async def list_handoffs(
    context: WithContext,
    status: Literal["open", "closed"] = "open",
    agent: str = "",
    after: Annotated[str, Query(description="The last id of the page before.")] = "",
    limit: Annotated[int, Query(ge=1, le=200)] = 200,
) -> HandoffList:
    """Open ones come oldest first, and closed ones newest first."""
    for what, name in {"agent": agent, "after": after}.items():
        check_name(what, name or "any")
    request = contract.ListHandoffsRequest(closed=status == "closed", agent=agent, after_id=after, limit=limit)
    found = await context.runtime.client(HandoffClient).list_handoffs(request)
    return HandoffList(handoffs=list(map(_handoff, found.handoffs)), has_more=found.has_more)


@router.get("/v1/handoffs/{handoff_id}")
async def get_handoff(handoff_id: str, context: WithContext) -> HandoffDetails:
    """With the conversation's newest 200 messages, and what the bot understood."""
    found = await context.runtime.client(HandoffClient).get_handoff(contract.HandoffRef(id=handoff_id))
    messages = list(map(_message, found.messages))
    return HandoffDetails(**dict(_handoff(found.handoff)), messages=messages, state=public_state(found.state))


@router.post("/v1/handoffs/{handoff_id}/reply")
async def reply(handoff_id: str, body: Reply, context: WithContext) -> Message:
    """Writes to the person as staff. A hand-off that was closed opens again."""
    check_staff_reply(body.text, body.name, body.id)
    request = contract.StaffReply(handoff_id=handoff_id, text=body.text, name=body.name, key=body.id)
    return _message(await context.runtime.client(HandoffClient).reply(request))


@router.post("/v1/handoffs/{handoff_id}/close")
async def close(handoff_id: str, context: WithContext) -> Handoff:
    """Gives the conversation back to the bot."""
    return _handoff(await context.runtime.client(HandoffClient).close(contract.HandoffRef(id=handoff_id)))


@router.get("/v1/replies")
async def list_replies(
    context: WithContext,
    agent: str,
    user: str = "",
    conversation: str = "",
    channel: Annotated[str | None, Query(description="In place of `user` and `conversation`.")] = None,
    after: Annotated[int, Query(ge=0, lt=2**63, description="The last `cursor`.")] = 0,
) -> Replies:
    """The messages that no turn brings, up to 200: staff's, and the bot's notices that a hand-off has ended."""
    context.check_served(agent)
    room = private_room(agent, user, conversation) if channel is None else channel_room(agent, channel)
    request = contract.ListRepliesRequest(room=room, after_number=after)
    found = await context.runtime.client(HandoffClient).list_replies(request)
    return Replies(
        messages=list(map(_message, found.messages)),
        cursor=max(found.read_up_to, after),
        handoffs=[HandoffRef(id=each.id) for each in found.open],
    )
