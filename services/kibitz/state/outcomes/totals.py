"""Daily totals for each agent.

A turn only inserts its own row of `turn_outcomes`. Those rows are added up later, in batches, so that turns never wait
for one another at the day's row.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import sqlalchemy as sa

from kibitz.contracts.v1.outcomes_pb2 import DayTotals, ModelSpending, Totals, TotalsRequest
from kibitz.shared.platform.database import insert
from kibitz.state.tables import IS_UNCOUNTED, USAGE, daily_spending, daily_totals, turn_outcomes

DAY_SECONDS = 86_400
BATCH = 2000
_COUNTS = [column.name for column in daily_totals.c if not column.primary_key]


def day_of(time: float) -> int:
    return int(time // DAY_SECONDS)


def add_to(connection: sa.Connection, table: sa.Table, rows: Sequence[Mapping[str, object]]) -> None:
    """Adds each row's counts to those under its primary key. The order is fixed, so that replicas cannot deadlock."""
    key = table.primary_key.columns.keys()
    adding = insert(connection, table)
    sums = {column.name: column + adding.excluded[column.name] for column in table.c if not column.primary_key}
    if rows:
        in_order = sorted(rows, key=lambda row: [row[name] for name in key])
        connection.execute(adding.on_conflict_do_update(index_elements=key, set_=sums), in_order)


def add_counts(connection: sa.Connection, counts: Mapping[tuple[int, str], Counter[str]]) -> None:
    """By day and agent."""
    rows = [
        {"day": day, "agent": agent, **{name: its[name] for name in _COUNTS}} for (day, agent), its in counts.items()
    ]
    add_to(connection, daily_totals, rows)


def count_ended_turns(connection: sa.Connection) -> int:
    """Adds a batch of turns to the totals, and returns its size. Each replica gets turns of its own."""
    this, earlier = turn_outcomes, turn_outcomes.alias("earlier")
    # A conversation's turns end one after another, so its newest earlier row is that of the turn before.
    is_before = sa.tuple_(*earlier.c["ended_at", "id"]) < sa.tuple_(*this.c["ended_at", "id"])
    previous = sa.select(earlier.c.ended_at).where(earlier.c.conversation_id == this.c.conversation_id, is_before)
    previous_at = previous.order_by(earlier.c.ended_at.desc()).limit(1).scalar_subquery().label("previous_at")
    batch = sa.select(this, previous_at).where(IS_UNCOUNTED).order_by(this.c.id).limit(BATCH)
    rows = connection.execute(batch.with_for_update(skip_locked=True, of=this)).all()
    if not rows:
        return 0
    counts: defaultdict[tuple[int, str], Counter[str]] = defaultdict(Counter)
    for row in rows:
        day = day_of(row.ended_at)
        its = counts[day, row.agent]
        its[row.result] += 1
        its["replies"] += row.has_reply
        its["choices"] += row.choices
        its["conversations"] += bool(row.conversation_id) and day_of(row.previous_at or 0) != day
    connection.execute(this.update().where(this.c.id.in_([row.id for row in rows])).values(is_counted=True))
    add_counts(connection, counts)
    return len(rows)


def get_totals(connection: sa.Connection, request: TotalsRequest) -> Totals:
    def rows_of(table: sa.Table) -> sa.MappingResult:
        within = sa.select(table).where(table.c.day.between(request.first_day, request.last_day))
        return connection.execute(within.filter_by(agent=request.agent) if request.agent else within).mappings()

    days: dict[tuple[int, str], DayTotals] = {}
    for row in rows_of(daily_totals):
        counts = {name: row[name] for name in _COUNTS if row[name]}
        days[row["day"], row["agent"]] = DayTotals(day=row["day"], agent=row["agent"], counts=counts)
    for row in rows_of(daily_spending):
        day = days.setdefault((row["day"], row["agent"]), DayTotals(day=row["day"], agent=row["agent"]))
        day.spending[row["model"]].CopyFrom(ModelSpending(**{name: row[name] for name in USAGE}))
    return Totals(days=[days[key] for key in sorted(days)])
