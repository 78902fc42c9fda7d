"""Rooms and their numbered messages.

Whatever adds a message or ends a turn first locks the room's row. That one lock gives the order.
"""

import uuid
from collections.abc import Mapping, Sequence

import sqlalchemy as sa

from kibitz.contracts.v1.common_pb2 import Utterance
from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.shared.database import insert
from kibitz.shared.errors import RateLimitedError
from kibitz.state.tables import conversations, messages, rooms

ANNOUNCE_AGAIN_SECONDS = 5


def named(room: Room) -> sa.ColumnElement[bool]:
    return sa.and_(rooms.c.owner == room.owner, rooms.c.agent == room.agent, rooms.c.name == room.name)


def lock_room(connection: sa.Connection, room: Room) -> int:
    """Makes the room if it is new, and gives its id."""
    statement = insert(connection, rooms).values(agent=room.agent, owner=room.owner, name=room.name, last_number=0)
    locking = statement.on_conflict_do_update(index_elements=["owner", "agent", "name"], set_={"name": room.name})
    return int(connection.execute(locking.returning(rooms.c.id)).scalar_one())


def lock_room_by_id(connection: sa.Connection, room_id: int) -> None:
    connection.execute(sa.select(rooms.c.id).where(rooms.c.id == room_id).with_for_update())


def private_conversation(connection: sa.Connection, room_id: int) -> str:
    """The one conversation of a private chat."""
    found: str | None = connection.scalar(sa.select(conversations.c.id).where(conversations.c.room_id == room_id))
    if found:
        return found
    made = uuid.uuid4().hex
    connection.execute(conversations.insert(), {"id": made, "room_id": room_id})
    return made


def check_rate(connection: sa.Connection, user: str, now: float, per_minute: int | None) -> None:
    if not per_minute:
        return
    recent = sa.select(sa.func.count()).where(
        messages.c.user_id == user, messages.c.sent_at > now - 60, messages.c.addressed
    )
    if connection.execute(recent).scalar_one() >= per_minute:
        message = f"The limit is {per_minute} messages a minute. Wait a little, and send it again."
        raise RateLimitedError(message).lasting(60)


def message_row(message: Utterance, now: float, **more: object) -> dict[str, object]:
    return {
        "given_id": message.id,
        "role": "user",
        "user_id": message.user,
        "name": message.name,
        "text": message.text,
        "reply_to": message.reply_to,
        "sent_at": message.sent_at or now,
        "addressed": False,
        **more,
    }


def add_messages(
    connection: sa.Connection, room_id: int, new: Sequence[Mapping[str, object]], unsorted_at: float | None = None
) -> int:
    """Numbers and stores the rows, and gives the id of the last."""
    counting = rooms.update().where(rooms.c.id == room_id).values(last_number=rooms.c.last_number + len(new))
    if unsorted_at is not None:
        counting = counting.values(announce_at=unsorted_at + ANNOUNCE_AGAIN_SECONDS)
    first = connection.execute(counting.returning(rooms.c.last_number)).scalar_one() - len(new) + 1
    *earlier, last = [{"room_id": room_id, "number": number, **row} for number, row in enumerate(new, first)]
    if earlier:
        connection.execute(messages.insert(), earlier)
    return int(connection.execute(messages.insert().returning(messages.c.id), last).scalar_one())
