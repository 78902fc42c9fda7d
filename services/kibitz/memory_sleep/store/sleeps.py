"""The lease on each agent's sleep, the time of its last one, and what that changed."""

from collections.abc import Sequence

import sqlalchemy as sa

from kibitz.contracts.stored.v1.memory_pb2 import SleepChange, SleepReport
from kibitz.memory_sleep.tables import changes, sleeps
from kibitz.shared.platform.database import insert

LEASE_SECONDS = 20
MOST_CHANGES_SHOWN = 1000


def rested_at(connection: sa.Connection, agent: str, now: float) -> float:
    """When the last sleep began. For a new agent, now."""
    connection.execute(insert(connection, sleeps).values(agent=agent, rested_at=now).on_conflict_do_nothing())
    return float(connection.execute(sa.select(sleeps.c.rested_at).filter_by(agent=agent)).scalar_one())


def lease(connection: sa.Connection, agent: str, sleeper: str, now: float) -> bool:
    """Takes the lease, or renews it."""
    rested_at(connection, agent, now)
    free = sleeps.update().filter_by(agent=agent).where((sleeps.c.sleeper == sleeper) | (sleeps.c.leased_until <= now))
    return bool(connection.execute(free.values(sleeper=sleeper, leased_until=now + LEASE_SECONDS)).rowcount)


def release(connection: sa.Connection, agent: str, sleeper: str) -> None:
    connection.execute(sleeps.update().filter_by(agent=agent, sleeper=sleeper).values(leased_until=0))


def begin(connection: sa.Connection, agent: str, now: float) -> None:
    connection.execute(changes.delete().filter_by(agent=agent))
    begun = SleepReport(started_at=now, notice="It has not finished.")
    connection.execute(sleeps.update().filter_by(agent=agent).values(report=begun.SerializeToString()))


def log(connection: sa.Connection, agent: str, made: Sequence[SleepChange]) -> None:
    if rows := [{"agent": agent, "user_id": each.user, "change": each.SerializeToString()} for each in made]:
        connection.execute(changes.insert(), rows)


def finish(connection: sa.Connection, agent: str, report: SleepReport) -> None:
    """The changes are in rows of their own, where an erasure finds them."""
    totals = SleepReport.FromString(report.SerializeToString())
    del totals.changes[:]
    done = {"report": totals.SerializeToString(), "rested_at": report.started_at}
    connection.execute(sleeps.update().filter_by(agent=agent).values(done))


def last_report(connection: sa.Connection, agent: str) -> SleepReport:
    report = SleepReport.FromString(connection.scalar(sa.select(sleeps.c.report).filter_by(agent=agent)) or b"")
    made = sa.select(changes.c.change).filter_by(agent=agent).order_by(changes.c.id).limit(MOST_CHANGES_SHOWN)
    report.changes.extend(map(SleepChange.FromString, connection.scalars(made)))
    return report
