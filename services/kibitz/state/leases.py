"""Who may work on a conversation. Only its oldest pending turn can be leased, so that lease is the conversation's."""

import sqlalchemy as sa

from kibitz.contracts.v1.state_pb2 import Assignment, SettingsScope
from kibitz.contracts.v1.turn_pb2 import Lease, Turn
from kibitz.shared.database import insert
from kibitz.shared.errors import LeaseLostError
from kibitz.state.files import uploads_of
from kibitz.state.history import history_before
from kibitz.state.resent.sequels import with_sequel
from kibitz.state.rooms import ANNOUNCE_AGAIN_SECONDS, lock_room_by_id
from kibitz.state.settings import get_settings
from kibitz.state.tables import conversations, steps, turns
from kibitz.state.turns import first_in_line, get_turn, snapshot_of

_SWEEP_BATCH = 500


def claim(connection: sa.Connection, conversation_id: str, now: float, seconds: float) -> Assignment:
    if connection.dialect.name != "sqlite":
        room = sa.select(conversations.c.room_id).where(conversations.c.id == conversation_id)
        lock_room_by_id(connection, connection.scalar(room) or 0)
    first = first_in_line(connection, conversation_id)
    if first is None:
        return Assignment()
    head = sa.select(conversations.c.head_turn_id).where(conversations.c.id == conversation_id).scalar_subquery()
    token = connection.scalar(
        turns.update()
        .where(turns.c.id == first["id"], turns.c.status == "pending", turns.c.leased_until <= now)
        .values(
            attempt=turns.c.attempt + 1,
            leased_until=now + seconds,
            announce_at=now + seconds,
            parent_id=sa.func.coalesce(turns.c.parent_id, head, ""),
        )
        .returning(turns.c.attempt)
    )
    if token is None:
        return Assignment()
    turn = get_turn(connection, first["id"])
    recorded = sa.select(steps.c.name, steps.c.result).where(steps.c.turn_id == turn.id)
    assignment = Assignment(
        lease=Lease(turn_id=turn.id, token=token),
        lease_seconds=seconds,
        turn=turn,
        state=snapshot_of(connection, turn.parent_id),
        history=history_before(connection, turn),
        steps={step.name: step.result for step in connection.execute(recorded)},
        settings=get_settings(connection, SettingsScope(user=turn.message.user, agent=turn.room.agent)),
        uploads=uploads_of(connection, conversation_id),
    )
    return with_sequel(connection, assignment)


def hold_until(connection: sa.Connection, lease: Lease, until: float) -> None:
    """Moves the end of the lease, unless it has passed to another worker."""
    held = connection.execute(
        turns.update()
        .where(turns.c.id == lease.turn_id, turns.c.attempt == lease.token, turns.c.status == "pending")
        .values(leased_until=until, announce_at=until)
    )
    if not held.rowcount:
        raise LeaseLostError(f"Turn {lease.turn_id} is no longer this worker's.")


def record_step(connection: sa.Connection, lease: Lease, name: str, result: bytes, until: float) -> None:
    hold_until(connection, lease, until)
    step = {"turn_id": lease.turn_id, "name": name, "result": result}
    connection.execute(insert(connection, steps).on_conflict_do_nothing(), step)


def take_overdue(connection: sa.Connection, now: float) -> list[Turn]:
    """Turns that are pending with no live lease, or ended and not delivered. Each replica's sweep gets its own."""
    overdue = (
        sa.select(turns.c.id)
        .where(turns.c.announce_at <= now)
        .order_by(turns.c.announce_at)
        .limit(_SWEEP_BATCH)
        .with_for_update(skip_locked=True)
    )
    taking = turns.update().where(turns.c.id.in_(overdue)).values(announce_at=now + ANNOUNCE_AGAIN_SECONDS)
    return [get_turn(connection, turn_id) for turn_id in connection.scalars(taking.returning(turns.c.id)).all()]
