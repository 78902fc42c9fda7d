"""What went unanswered or was rated down, and what shoppers wanted in vain."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from kibitz.contracts.v1.gaps_pb2 import GapRef, ListGapsRequest
from kibitz.contracts.v1.gaps_rpc import GapClient
from kibitz.gateway.http.access import UncachedRoute
from kibitz.gateway.http.context import WithContext
from kibitz.gateway.http.owner.spreadsheets import CSV_ROUTE, Cell, csv_response, text_cell
from kibitz.shared.agents.turns.submission import MAX_NAME_CHARACTERS
from kibitz.shared.platform.storable import storable

router = APIRouter(prefix="/owner/api", route_class=UncachedRoute, tags=["owner"])

MAX_GAPS = 5_000
_DAY_SECONDS = 86_400


class GapFilters(BaseModel):
    kind: Literal["questions", "wanted"] = "questions"
    agent: str = Field("", max_length=MAX_NAME_CHARACTERS)
    days: int = Field(30, ge=1, le=36_500)
    sort: Literal["people", "times"] = "people"
    offset: int = Field(0, ge=0, le=10**6)
    limit: int | None = Field(None, ge=1, le=MAX_GAPS, description="With none, 30, and the most in a CSV file.")


class Example(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    text: str
    turn_id: str
    conversation_id: str
    number: int


class Gap(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: int
    agent: str
    times: int
    people: int
    last_at: datetime
    reasons: list[str]
    examples: list[Example]


class Gaps(BaseModel):
    gaps: list[Gap]


@router.get("/gaps")
async def list_gaps(context: WithContext, filters: Annotated[GapFilters, Query()]) -> Gaps:
    request = ListGapsRequest(
        agent=storable(filters.agent),
        since=context.runtime.clock() - filters.days * _DAY_SECONDS,
        wanted=filters.kind == "wanted",
        by_times=filters.sort == "times",
        offset=filters.offset,
        limit=filters.limit or 30,
    )
    return Gaps.model_validate(await context.runtime.client(GapClient).list_gaps(request), from_attributes=True)


@router.get("/gaps.csv", **CSV_ROUTE)
async def export_gaps(context: WithContext, filters: Annotated[GapFilters, Query()]) -> Response:
    filters.limit = filters.limit or MAX_GAPS
    rows: list[list[Cell]] = [["agent", "wording", "people", "times", "last (UTC)", "reasons", "other wordings"]]
    for gap in (await list_gaps(context, filters)).gaps:
        first, *others = (each.text for each in gap.examples)
        last, reasons = f"{gap.last_at.astimezone(UTC):%Y-%m-%d %H:%M}", ", ".join(gap.reasons)
        agent, other_wordings = text_cell(gap.agent), text_cell(" | ".join(others))
        rows.append([agent, text_cell(first), gap.people, gap.times, last, reasons, other_wordings])
    return csv_response(rows)


@router.delete("/gaps/{gap}", status_code=204)
async def dismiss_gap(context: WithContext, gap: Annotated[int, Path(ge=1, lt=2**63)]) -> None:
    """It is listed again if it happens again."""
    await context.runtime.client(GapClient).dismiss_gap(GapRef(id=gap))
