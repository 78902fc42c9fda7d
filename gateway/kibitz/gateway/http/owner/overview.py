"""The overview: totals by day and by agent, as JSON for the page and as CSV."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Annotated, get_args

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from kibitz.contracts.v1.outcomes_pb2 import DayTotals, TotalsRequest
from kibitz.contracts.v1.outcomes_rpc import OutcomeClient
from kibitz.gateway.http.access import UncachedRoute
from kibitz.gateway.http.context import WithContext
from kibitz.gateway.http.owner.spreadsheets import CSV_ROUTE, Cell, csv_response, text_cell
from kibitz.gateway.turns.result import OutcomeName
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.agents.turns.submission import MAX_NAME_CHARACTERS
from kibitz.shared.platform.storable import storable

router = APIRouter(prefix="/owner/api", route_class=UncachedRoute, tags=["owner"])

MAX_DAYS = 366
_EPOCH = date(1970, 1, 1)
_OUTCOMES = get_args(OutcomeName)
_COLUMNS = (
    *("conversations", "turns", *_OUTCOMES, "rated_up", "rated_down", "unrated", "choices"),
    *("product_clicks", "cart_clicks", "citation_clicks", "model_calls", "input_tokens", "output_tokens"),
    *("unpriced_tokens", "cost"),
)
_PRICED_TOKENS = 1_000_000

Figures = dict[str, int | float]


class Period(BaseModel):
    days: int = Field(30, ge=1, le=MAX_DAYS)
    until: date | None = Field(None, ge=_EPOCH, description="The last day, in UTC. By default, today.")
    agent: str = Field("", max_length=MAX_NAME_CHARACTERS)


class Overview(BaseModel):
    total: Figures
    days: dict[date, Figures] = Field(description="Every day of the period, the oldest first.")
    agents: dict[str, Figures] = Field(description="The empty name has what was spent outside any turn.")
    unpriced_models: list[str] = Field(description="Those that were used, and are not in `KIBITZ_MODEL_PRICES`.")


def _figures(day: DayTotals, prices: Mapping[str, tuple[float, float]]) -> Figures:
    counts: Figures = defaultdict(int, day.counts)
    counts["turns"] = sum(counts[name] for name in _OUTCOMES)
    # A rating of an erased person stays in the totals, and another person may then rate the same reply.
    counts["unrated"] = max(0, counts["replies"] - counts["rated_up"] - counts["rated_down"])
    for model, spent in day.spending.items():
        for name in ("model_calls", "input_tokens", "output_tokens"):
            counts[name] += getattr(spent, name)
        if price := prices.get(model):
            counts["cost"] += (spent.input_tokens * price[0] + spent.output_tokens * price[1]) / _PRICED_TOKENS
        else:
            counts["unpriced_tokens"] += spent.input_tokens + spent.output_tokens
    return counts


def _row(figures: Mapping[str, float]) -> Figures:
    return {name: round(figures.get(name, 0), 6) for name in _COLUMNS}


async def _read(runtime: Runtime, period: Period) -> tuple[range, list[DayTotals]]:
    last = ((period.until or _EPOCH + timedelta(seconds=runtime.clock())) - _EPOCH).days
    days = range(last + 1 - period.days, last + 1)
    request = TotalsRequest(first_day=days[0], last_day=last, agent=storable(period.agent))
    return days, list((await runtime.client(OutcomeClient).get_totals(request)).days)


@router.get("/overview")
async def overview(context: WithContext, period: Annotated[Period, Query()]) -> Overview:
    days, found = await _read(context.runtime, period)
    prices = context.runtime.settings.model_prices
    total = Counter[str]()
    by_day = {day: Counter[str]() for day in days}
    by_agent: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for each in found:
        figures = _figures(each, prices)
        for sums in (total, by_day[each.day], by_agent[each.agent]):
            sums.update(figures)
    used = {model for each in found for model, spent in each.spending.items() if spent.input_tokens}
    return Overview(
        total=_row(total),
        days={_EPOCH + timedelta(day): _row(sums) for day, sums in by_day.items()},
        agents={name: _row(by_agent[name]) for name in sorted(by_agent, key=lambda name: (not name, name))},
        unpriced_models=sorted(used - {"", *prices}),
    )


@router.get("/overview.csv", **CSV_ROUTE)
async def overview_csv(context: WithContext, period: Annotated[Period, Query()]) -> Response:
    """A row for each day and agent on which anything happened."""
    _, found = await _read(context.runtime, period)
    rows: list[list[Cell]] = [["day", "agent", *_COLUMNS]]
    for each in found:
        figures = _row(_figures(each, context.runtime.settings.model_prices))
        rows.append([str(_EPOCH + timedelta(each.day)), text_cell(each.agent), *figures.values()])
    return csv_response(rows)
