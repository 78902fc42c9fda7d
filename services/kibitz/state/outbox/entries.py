"""Writes entries, in the transaction of the change that they tell of."""

import uuid
from collections.abc import Collection

import sqlalchemy as sa

from kibitz.shared.agents.outbox import REPLY, STAFF_CHANNEL, WEBHOOK
from kibitz.state.tables import outbox, turns


def tell_staff(connection: sa.Connection, handoff_id: str, request_id: int, now: float) -> None:
    """By every route, for only the gateways know which are set up."""
    _add(connection, [WEBHOOK, STAFF_CHANNEL], handoff_id, request_id, now)


def tell_person(connection: sa.Connection, handoff_id: str, message_id: int, now: float) -> None:
    """Unless their client fetches its replies."""
    if connection.scalar(sa.select(turns.c.confirms_delivery).filter_by(id=handoff_id)):
        _add(connection, [REPLY], handoff_id, message_id, now)


def revise(connection: sa.Connection, message_ids: Collection[int], now: float) -> None:
    """The messages have been edited or blanked, so whatever quotes them must be sent anew."""
    connection.execute(outbox.update().where(outbox.c.message_id.in_(message_ids)).values(due_at=now))


def _add(connection: sa.Connection, routes: Collection[str], handoff_id: str, message_id: int, now: float) -> None:
    about = {"handoff_id": handoff_id, "message_id": message_id, "created_at": now, "due_at": now}
    connection.execute(outbox.insert(), [{"id": uuid.uuid4().hex, "route": route, **about} for route in routes])
