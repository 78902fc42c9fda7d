"""Hands each entry to one gateway at a time, and again with back-off until it has arrived."""

from collections.abc import Sequence
from contextlib import suppress

import sqlalchemy as sa

from kibitz.contracts.v1.outbox_pb2 import OutboxEntry, Settlement, TakeRequest
from kibitz.shared.agents.outbox import REPLY, STAFF_CHANNEL
from kibitz.shared.platform.errors import NotFoundError
from kibitz.state.handoffs.reading import get_handoff
from kibitz.state.rooms.messages import Row, stored_message
from kibitz.state.tables import handoffs, messages, outbox, turns

_FIRST_WAIT_SECONDS = 5
LONGEST_WAIT_SECONDS = 600
UNCLAIMED_SECONDS = 24 * 3600
REPLY_SECONDS = 7 * 24 * 3600


# Nearly every row is a notice that has been posted. These name the few others in a way that both planners look up.
_all = outbox.alias()
_PENDING = sa.select(_all.c.id).where(_all.c.due_at >= 0)
# Erasure and retention delete the message, which needs no word to the outbox.
_OWED = outbox.c.id.in_(sa.union_all(_PENDING, sa.select(_all.c.id).where(_all.c.message_id.is_(None))))


def _due(route: str, now: float, limit: int) -> sa.Select[str]:
    due = sa.select(outbox.c.id).where(outbox.c.route == route, _OWED, outbox.c.held_until <= now)
    if route == REPLY:
        # In order, and after the reply which said that staff were asked.
        other = outbox.alias()
        is_earlier = other.c.handoff_id == outbox.c.handoff_id, other.c.message_id < outbox.c.message_id
        due = due.where(~sa.exists().where(other.c.route == REPLY, *is_earlier))
        due = due.where(~sa.exists().where(turns.c.id == outbox.c.handoff_id, turns.c.announce_at.is_not(None)))
    # One that keeps failing goes behind the new ones.
    return due.order_by(outbox.c.held_until, outbox.c.created_at).limit(limit)


def is_any_due(connection: sa.Connection, route: str, now: float) -> bool:
    return connection.scalar(_due(route, now, 1)) is not None


def take(connection: sa.Connection, request: TakeRequest, now: float) -> list[OutboxEntry]:
    ids = connection.scalars(_due(request.route, now, request.limit).with_for_update(skip_locked=True)).all()
    # A revision during the lease sets `due_at` again, and so outlives the settlement.
    leased = {"held_until": now + request.lease_seconds, "attempt": outbox.c.attempt + 1, "due_at": 0}
    rows = connection.execute(outbox.update().where(outbox.c.id.in_(ids)).values(leased).returning(outbox)).all()
    return [_entry(connection, row) for row in rows]


def _entry(connection: sa.Connection, row: Row) -> OutboxEntry:
    entry = OutboxEntry(
        id=row.id, attempt=row.attempt, handoff_id=row.handoff_id, receipt=row.receipt, created_at=row.created_at
    )
    with suppress(NotFoundError):
        entry.handoff.CopyFrom(get_handoff(connection, row.handoff_id))
    said = connection.execute(sa.select(messages).filter_by(id=row.message_id)).first()
    if said and said.text and entry.HasField("handoff"):
        entry.message.CopyFrom(stored_message(said))
    return entry


def settle(connection: sa.Connection, settled: Settlement, now: float) -> None:
    this = outbox.c.id == settled.id, outbox.c.attempt == settled.attempt
    if settled.problem:
        wait = min(_FIRST_WAIT_SECONDS * 2 ** min(settled.attempt - 1, 16), LONGEST_WAIT_SECONDS)
        failed = {"problem": settled.problem, "held_until": now + max(wait, settled.retry_seconds)}
        connection.execute(outbox.update().where(*this).values(failed))
    elif settled.receipt:
        arrived = {"receipt": settled.receipt, "problem": "", "held_until": 0}
        connection.execute(outbox.update().where(*this).values(**arrived, due_at=sa.func.nullif(outbox.c.due_at, 0)))
    else:
        connection.execute(outbox.delete().where(*this))


def drop_unclaimed(connection: sa.Connection, now: float) -> None:
    """Those for a route that is not set up, lest it be flooded once it is, and replies that Discord keeps refusing."""
    is_open = sa.exists().where(handoffs.c.id == outbox.c.handoff_id, handoffs.c.closed_at.is_(None))
    is_old = outbox.c.created_at < now - UNCLAIMED_SECONDS
    is_untried = outbox.c.attempt == 0
    unclaimed = sa.and_(outbox.c.route != REPLY, is_untried, is_old, ~is_open)
    erased = sa.and_(outbox.c.message_id.is_(None), sa.or_(is_untried, outbox.c.route != STAFF_CHANNEL))
    refused = sa.and_(outbox.c.route == REPLY, outbox.c.problem != "", outbox.c.created_at < now - REPLY_SECONDS)
    connection.execute(outbox.delete().where(_OWED, sa.or_(unclaimed, erased, refused)))


def problems(connection: sa.Connection) -> Sequence[Row]:
    """Each `route` and `problem`, with the `count` of entries that it holds up."""
    causes = outbox.c["route", "problem"]
    failing = sa.select(*causes, sa.func.count().label("count")).where(_OWED, outbox.c.problem != "")
    return connection.execute(failing.group_by(*causes).order_by(*causes)).all()
