"""What a visitor sees of a hand-off: where it stands, and the messages that no turn brings."""

from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel

from kibitz.contracts.stored.v1.message_pb2 import ROLE_STAFF
from kibitz.contracts.v1.handoff_pb2 import Handoff, ListRepliesRequest
from kibitz.contracts.v1.handoff_rpc import HandoffClient
from kibitz.contracts.v1.turn_pb2 import Room, RoomMessage
from kibitz.gateway.http.web.visitors import AsVisitor, PageRoute, Visitor
from kibitz.shared.agents.turns.handoffs import LATE_REPLY_SECONDS, have_staff_joined

router = APIRouter(route_class=PageRoute)

# How long the page goes on listening after the end, for staff may add a word.
_AFTER_CLOSING_SECONDS = 10 * 60

Stage = Literal["none", "waiting", "talking", "unattended"]


class StaffMessage(BaseModel):
    id: str
    number: int
    is_notice: bool
    """The bot says that the hand-off has ended."""
    name: str
    text: str
    at: float


class StaffReplies(BaseModel):
    stage: Stage
    """While it is `unattended`, the bot answers and staff may still write."""
    messages: list[StaffMessage]
    after: int
    handoff: str
    """These two ask for the next ones."""


@router.get("/staff-replies")
async def next_replies(
    agent: str,
    chat: str,
    visitor: AsVisitor,
    after: Annotated[int, Query(ge=0, lt=2**53)] = 0,
    handoff: str = "",
    stage: Stage = "none",
) -> StaffReplies:
    """Waits for news if the page has every message and knows the stage."""
    room = visitor.room(agent, chat)
    return await visitor.site.context.handoffs.next(
        partial(staff_replies, visitor, room, after, handoff),
        lambda found: found.after != after or found.stage == "none" or found.stage != stage,
        room,
    )


async def staff_replies(visitor: Visitor, room: Room, after: int = 0, handoff: str = "") -> StaffReplies:
    runtime = visitor.site.runtime
    found = await runtime.client(HandoffClient).list_replies(ListRepliesRequest(room=room, after_number=after))
    # The conversation may have been erased between two hand-offs, and then its numbers have begun again.
    if after and handoff and handoff != found.newest.id:
        return await staff_replies(visitor, room)
    return StaffReplies(
        handoff=found.newest.id,
        stage=_stage(found.newest, runtime.clock()),
        messages=[_on_page(each) for each in found.messages if each.message.text],
        after=found.messages[-1].number if found.messages else after,
    )


def _stage(handoff: Handoff, now: float) -> Stage:
    if not handoff.id:
        return "none"
    if not handoff.closed_at:
        if not handoff.is_quiet:
            return "unattended"
        return "talking" if have_staff_joined(handoff) else "waiting"
    was_unanswered = handoff.closed_by == Handoff.CLOSED_BY_NO_ANSWER
    listening = LATE_REPLY_SECONDS if was_unanswered else _AFTER_CLOSING_SECONDS
    return "unattended" if now < handoff.closed_at + listening else "none"


def _on_page(stored: RoomMessage) -> StaffMessage:
    said = stored.message
    return StaffMessage(
        id=said.id,
        number=stored.number,
        is_notice=said.role != ROLE_STAFF,
        name=said.name,
        text=said.text,
        at=said.sent_at,
    )
