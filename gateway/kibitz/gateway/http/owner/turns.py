"""Recent turns, their spans, and a retry."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Any, Self

from fastapi import APIRouter, Path, Query
from pydantic import BaseModel, Field

from kibitz.contracts.v1 import turn_pb2
from kibitz.contracts.v1.overview_pb2 import FindTurnsRequest, FoundTurn
from kibitz.contracts.v1.overview_rpc import OverviewClient
from kibitz.gateway.http.access import UncachedRoute
from kibitz.gateway.http.context import WithContext
from kibitz.gateway.http.owner.transcripts import render_replies
from kibitz.gateway.http.web.exchanges import Status, status_of
from kibitz.gateway.ratings import PersonsRating, public_rating
from kibitz.gateway.traces.outline import summary
from kibitz.gateway.traces.tree import load_span_tree, walk
from kibitz.gateway.turns.client import TurnClient, Updates, ended_turn
from kibitz.gateway.turns.result import OutcomeName, Usage, trace_id_of
from kibitz.shared.agents.turns.commands import action_name
from kibitz.shared.agents.turns.results import outcome_of
from kibitz.shared.agents.turns.submission import MAX_NAME_CHARACTERS
from kibitz.shared.platform.errors import KibitzError
from kibitz.shared.platform.storable import storable

router = APIRouter(prefix="/owner/api", route_class=UncachedRoute, tags=["owner"])

_ID = "^[0-9a-f]{32}$"


class TurnRecord(BaseModel):
    id: str
    trace_id: str
    conversation_id: str
    agent: str
    user: str
    channel: str | None
    status: Status
    outcome: OutcomeName | None
    ratings: list[PersonsRating]
    action: str | None
    attempts: int
    created_at: datetime
    seconds: float | None = Field(description="Null while it is pending.")
    message: str
    reply: str
    notices: list[str]
    failure: str | None
    usage: Usage
    retry_id: str | None

    @classmethod
    def of(cls, found: FoundTurn) -> Self:
        turn, outcome = found.turn, found.turn.outcome
        return cls(
            id=turn.id,
            trace_id=trace_id_of(turn),
            conversation_id=turn.conversation_id,
            agent=turn.room.agent,
            user=turn.message.user,
            channel=None if turn.room.owner else turn.room.name,
            status=status_of(turn),
            outcome=outcome_of(turn),
            ratings=[*map(public_rating, found.ratings)],
            action=action_name(outcome.action) if outcome.action else None,
            attempts=turn.attempt,
            created_at=datetime.fromtimestamp(turn.created_at, UTC),
            seconds=max(0, found.ended_at - turn.created_at) if found.ended_at else None,
            message=turn.message.text,
            reply=outcome.text,
            notices=list(outcome.notices),
            failure=outcome.failure.message or None,
            usage=Usage.model_validate(outcome.usage, from_attributes=True),
            retry_id=found.retry_id or None,
        )


class TurnRecords(BaseModel):
    turns: list[TurnRecord]


class Span(BaseModel):
    id: str
    depth: int
    service: str
    name: str
    summary: str
    start_ms: float
    duration_ms: float
    failed: bool
    attributes: dict[str, Any]
    content: dict[str, str] = Field(description="What people wrote. Empty without `KIBITZ_TRACE_CONTENT`.")


class Trace(BaseModel):
    turn: TurnRecord
    reply_html: str = Field(description="The reply's Markdown, rendered and sanitised.")
    spans: list[Span] = Field(description="Each is followed by its children, in the order that they began.")
    whole: bool = Field(description="False while spans are on their way, or if some were lost.")
    other_turn_ids: list[str] = Field(description="When a trace was asked for: its earlier turns.")


@router.get("/turns")
async def recent_turns(
    context: WithContext,
    status: Status | None = None,
    agent: Annotated[str, Query(max_length=MAX_NAME_CHARACTERS)] = "",
    before: Annotated[str | None, Query(pattern=_ID, description="Pages back from that turn.")] = None,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> TurnRecords:
    """Newest first."""
    wanted = status and f"TURN_STATUS_{status.upper()}"
    request = FindTurnsRequest(agent=storable(agent), status=wanted, before_id=before, limit=limit)
    found = await context.runtime.client(OverviewClient).find_turns(request)
    return TurnRecords(turns=[*map(TurnRecord.of, found.turns)])


@router.get("/turns/{turn}")
async def trace_of_turn(context: WithContext, turn: Annotated[str, Path(max_length=64)]) -> Trace:
    """Takes a turn's id, a trace's, or the start of either."""
    tree = await load_span_tree(context.runtime, storable(turn))
    listed = await context.runtime.client(OverviewClient).find_turns(FindTurnsRequest(id_prefix=tree.turn.id))
    found = listed.turns[0] if listed.turns else FoundTurn(turn=tree.turn, ended_at=tree.ended_at)
    [reply_html] = await render_replies(context.runtime, [tree.turn.outcome.text])
    return Trace(
        turn=TurnRecord.of(found),
        reply_html=reply_html,
        spans=[Span(**vars(node), depth=depth, summary=summary(node)) for depth, node in walk(tree.roots)],
        whole=tree.is_whole,
        other_turn_ids=list(tree.other_turn_ids),
    )


@router.post("/turns/{turn}/retry", status_code=202)
async def retry_turn(context: WithContext, turn: Annotated[str, Path(pattern=_ID)]) -> TurnRecord:
    """Gives the new turn for a failed turn's message. Asking again gives the same one."""
    updates = TurnClient(context.runtime).follow_retry(turn)
    stored = await anext(updates)
    assert isinstance(stored, turn_pb2.Turn)
    context.runtime.spawn(_follow_to_the_end(updates))
    return TurnRecord.of(FoundTurn(turn=stored))


async def _follow_to_the_end(updates: Updates) -> None:
    """The turn's first span lasts as long as somebody follows it."""
    with suppress(KibitzError):
        await ended_turn(updates)
