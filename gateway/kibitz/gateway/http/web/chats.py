"""A visitor's past conversations."""

from datetime import UTC, datetime

from fastapi import APIRouter
from pydantic import BaseModel

from kibitz.contracts.v1.overview_pb2 import FindTurnsRequest, FoundTurn, ListChatsRequest
from kibitz.contracts.v1.overview_rpc import OverviewClient
from kibitz.gateway.http.web.exchanges import Exchange, exchange_for
from kibitz.gateway.http.web.staff_replies import StaffReplies, staff_replies
from kibitz.gateway.http.web.visitors import AsVisitor, PageRoute, Visitor
from kibitz.gateway.message_edits import forget_messages
from kibitz.gateway.ratings import public_rating
from kibitz.shared.platform.storable import storable

router = APIRouter(route_class=PageRoute)

CHATS_LISTED = 200
TURNS_PER_PAGE = 30


class Chat(BaseModel):
    agent: str
    name: str
    opening: str
    last_at: datetime


class History(BaseModel):
    exchanges: list[Exchange]
    """Oldest first."""
    before: str
    """Asks for the page before this one. Empty at the start of the conversation."""
    staff: StaffReplies | None
    """With the newest page."""


@router.get("/chats")
async def list_chats(visitor: AsVisitor) -> list[Chat]:
    request = ListChatsRequest(user=visitor.user, limit=CHATS_LISTED)
    return [
        Chat(
            agent=chat.room.agent,
            name=chat.room.name,
            opening=chat.opening,
            last_at=datetime.fromtimestamp(chat.last_at, UTC),
        )
        for chat in (await visitor.site.runtime.client(OverviewClient).list_chats(request)).chats
    ]


@router.get("/chat")
async def history(agent: str, chat: str, visitor: AsVisitor, before: str = "") -> History:
    request = FindTurnsRequest(room=visitor.room(agent, chat), before_id=storable(before), limit=TURNS_PER_PAGE + 1)
    found = (await visitor.site.runtime.client(OverviewClient).find_turns(request)).turns
    page = found[:TURNS_PER_PAGE]
    exchanges = [await _exchange(visitor, each) for each in reversed(page) if not each.retry_id]
    staff = None if before else await staff_replies(visitor, request.room)
    return History(exchanges=exchanges, before=page[-1].turn.id if len(found) > len(page) else "", staff=staff)


async def _exchange(visitor: Visitor, found: FoundTurn) -> Exchange:
    exchange = await exchange_for(visitor, found.turn)
    exchange.rating = next(map(public_rating, found.ratings), None)
    return exchange


@router.delete("/chat", status_code=204)
async def delete_chat(agent: str, chat: str, visitor: AsVisitor) -> None:
    """Also forgets the memories that were made from it."""
    runtime, request = visitor.site.runtime, FindTurnsRequest(room=visitor.room(agent, chat))
    while found := (await runtime.client(OverviewClient).find_turns(request)).turns:
        await forget_messages(runtime, request.room, [each.turn.message.id for each in found])
        request.before_id = found[-1].turn.id
