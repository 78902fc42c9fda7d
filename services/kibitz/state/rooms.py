"""Rooms and their numbered messages.

Whatever adds a message or ends a turn first locks the room's row. That one lock gives the order.
"""

import uuid

import sqlalchemy as sa

from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.shared.database import insert
from kibitz.shared.errors import RateLimitedError
from kibitz.state.tables import conversations, messages, rooms, users


def lock_room(connection: sa.Connection, room: Room) -> int:
    """Makes the room if it is new, and gives its id."""
    statement = insert(connection, rooms).values(agent=room.agent, owner=room.owner, name=room.name, last_number=0)
    locking = statement.on_conflict_do_update(index_elements=["owner", "agent", "name"], set_={"name": room.name})
    return int(connection.execute(locking.returning(rooms.c.id)).scalar_one())


def private_conversation(connection: sa.Connection, room_id: int) -> str:
    """The one conversation of a private chat."""
    found: str | None = connection.scalar(sa.select(conversations.c.id).where(conversations.c.room_id == room_id))
    if found:
        return found
    made = uuid.uuid4().hex
    connection.execute(conversations.insert(), {"id": made, "room_id": room_id})
    return made


def note_user(connection: sa.Connection, user: str) -> None:
    connection.execute(insert(connection, users).on_conflict_do_nothing(), {"id": user})


def check_rate(connection: sa.Connection, user: str, now: float, per_minute: int) -> None:
    recent = sa.select(sa.func.count()).where(
        messages.c.user_id == user, messages.c.sent_at > now - 60, messages.c.role == "user"
    )
    if connection.execute(recent).scalar_one() >= per_minute:
        raise RateLimitedError(f"The limit is {per_minute} messages a minute. Wait a little, and send it again.")


def add_message(connection: sa.Connection, room_id: int, **columns: object) -> int:
    counting = rooms.update().where(rooms.c.id == room_id).values(last_number=rooms.c.last_number + 1)
    number = connection.execute(counting.returning(rooms.c.last_number)).scalar_one()
    row = {"room_id": room_id, "number": number, **columns}
    return int(connection.execute(messages.insert().returning(messages.c.id), row).scalar_one())
