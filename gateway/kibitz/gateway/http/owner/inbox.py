"""The inbox's routes, which a staff key opens. Each reaches a conversation only through its hand-off."""

import asyncio
import hashlib
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel

from kibitz.contracts.stored.v1.message_pb2 import ROLE_STAFF
from kibitz.contracts.v1.handoff_pb2 import Handoff, HandoffDetails, HandoffRef, ListHandoffsRequest
from kibitz.contracts.v1.handoff_rpc import HandoffClient
from kibitz.contracts.v1.state_pb2 import SubmitRequest
from kibitz.gateway.auth import Trust
from kibitz.gateway.http import handoffs
from kibitz.gateway.http.access import UncachedRoute, trust_of
from kibitz.gateway.http.context import GatewayContext, WithContext
from kibitz.gateway.http.owner.answers import NewAnswer, keep_answer
from kibitz.gateway.http.owner.briefing import Briefing, briefing_of, questions_answered
from kibitz.gateway.http.owner.transcripts import Page, Transcript, read_transcript
from kibitz.shared.agents.turns.handoffs import LATE_REPLY_SECONDS
from kibitz.shared.agents.turns.submission import turn_id_of
from kibitz.shared.platform.errors import ForbiddenError
from kibitz.shared.platform.storable import storable

router = APIRouter(prefix="/owner/api/inbox", route_class=UncachedRoute, include_in_schema=False)

CLOSED_LISTED = 50
_PREVIEW_CHARACTERS = 200


class Entry(BaseModel):
    id: str
    agent: str
    person: str
    channel: str | None
    address: str
    last_number: int
    last_text: str
    last_by: str | None
    """The name that staff wrote under, which may be empty. None if the person wrote last."""
    waiting_since: datetime | None
    changed_at: datetime
    closed_by: str | None


class Inbox(BaseModel):
    open: list[Entry]
    has_more: bool
    closed: list[Entry]
    version: str = ""


class Details(BaseModel):
    entry: Entry
    briefing: Briefing


class StaffAnswer(BaseModel):
    reply: str
    """The id of the staff message that it is made from."""
    wordings: list[str]
    text: str
    is_impersonal: bool = False


@router.get("/key")
async def is_owners_key(request: Request) -> bool:
    return trust_of(request) is Trust.OWNER


@router.get("/handoffs")
async def list_entries(context: WithContext, version: str = "") -> Inbox:
    """Waits for a change if the page has this version already."""
    client = context.runtime.client(HandoffClient)

    async def read() -> Inbox:
        since = context.runtime.clock() - LATE_REPLY_SECONDS
        opened, closed, timed_out = await asyncio.gather(
            client.list_handoffs(ListHandoffsRequest(most_urgent=True)),
            client.list_handoffs(ListHandoffsRequest(closed=True, limit=CLOSED_LISTED)),
            client.list_handoffs(ListHandoffsRequest(closed=True, timed_out_since=since)),
        )
        # These people were told that staff may still answer, so later hand-offs must not push them off the list.
        ended = {each.id: _entry(each) for each in (*closed.handoffs, *timed_out.handoffs)}
        inbox = Inbox(open=[*map(_entry, opened.handoffs)], has_more=opened.has_more, closed=[*ended.values()])
        inbox.version = hashlib.sha256(inbox.model_dump_json().encode()).hexdigest()[:16]
        return inbox

    return await context.handoffs.next(read, lambda inbox: inbox.version != version)


@router.get("/handoffs/{handoff}")
async def read_details(context: WithContext, handoff: str) -> Details:
    found = await _details(context, handoff)
    return Details(entry=_entry(found.handoff), briefing=briefing_of(found))


@router.get("/handoffs/{handoff}/messages")
async def read_messages(context: WithContext, handoff: str, page: Annotated[Page, Query()]) -> Transcript:
    return await read_transcript(context.runtime, (await _details(context, handoff)).handoff.conversation_id, page)


# With no keys set, no page may call these under `/v1`.
router.post("/handoffs/{handoff_id}/reply")(handoffs.reply)
router.post("/handoffs/{handoff_id}/close")(handoffs.close)


@router.post("/handoffs/{handoff}/answers", status_code=201)
async def keep_reply(context: WithContext, handoff: str, body: StaffAnswer) -> StaffAnswer:
    """Staff can add an answer only here, for the agent that was asked, and can change or read none."""
    found = await _details(context, handoff)
    if not any(each.message.id == body.reply and each.message.role == ROLE_STAFF for each in found.messages):
        raise ForbiddenError("Only a reply of staff's in this conversation can be kept here.")
    room, question = found.handoff.room, questions_answered(found).get(body.reply)
    answer = NewAnswer(
        agent=question.agent if question and question.agent else room.agent,
        turn=turn_id_of(SubmitRequest(room=room, message=question.message)) if question else "",
        conversation=found.handoff.conversation_id,
        **body.model_dump(exclude={"reply"}),
    )
    await keep_answer(context, answer)
    # What is stored may have joined an answer that has other visitors' wordings.
    return body


async def _details(context: GatewayContext, handoff_id: str) -> HandoffDetails:
    return await context.runtime.client(HandoffClient).get_handoff(HandoffRef(id=storable(handoff_id)))


def _entry(handoff: Handoff) -> Entry:
    last, is_closed = handoff.last.message, bool(handoff.closed_at)
    is_waiting = handoff.waiting_since and not is_closed
    return Entry(
        id=handoff.id,
        agent=handoff.room.agent,
        person=handoff.request.name or handoff.request.user,
        channel=None if handoff.room.owner else handoff.room.name,
        address=handoff.address,
        last_number=handoff.last.number,
        last_text=last.text[:_PREVIEW_CHARACTERS],
        last_by=last.name if last.role == ROLE_STAFF else None,
        waiting_since=datetime.fromtimestamp(handoff.waiting_since, UTC) if is_waiting else None,
        changed_at=datetime.fromtimestamp(handoff.changed_at, UTC),
        closed_by=Handoff.ClosedBy.Name(handoff.closed_by).removeprefix("CLOSED_BY_").lower() if is_closed else None,
    )
