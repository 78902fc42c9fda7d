"""Locks rooms, and adds numbered messages to them.

Whatever adds a message or ends a turn first locks the room's row. That one lock gives the order.
"""

import uuid
from collections.abc import Mapping, Sequence

import sqlalchemy as sa

from kibitz.contracts.stored.v1.message_pb2 import Utterance
from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.shared.platform.database.prepared import Prepared, bound
from kibitz.state.tables import conversations, messages, rooms

ANNOUNCE_AGAIN_SECONDS = 5

_room_id: sa.BindParameter[int] = sa.bindparam("room_id")
_LOCK = Prepared.inserting(
    rooms,
    lambda insert: (
        insert.values(**bound("agent", "owner", "name"), last_number=0)
        .on_conflict_do_update(index_elements=["owner", "agent", "name"], set_={"last_number": rooms.c.last_number})
        .returning(rooms.c.id)
    ),
)
_LOCK_BY_ID = Prepared(sa.select(rooms.c.id).where(rooms.c.id == _room_id).with_for_update())
_CONVERSATION = Prepared(sa.select(conversations.c.id).where(conversations.c.room_id == _room_id))
_ADD_CONVERSATION = Prepared(conversations.insert().values(bound("id", "room_id")))
_COUNT = Prepared(
    rooms.update()
    .where(rooms.c.id == _room_id)
    .values(
        last_number=rooms.c.last_number + sa.bindparam("added"),
        announce_at=sa.func.coalesce(sa.bindparam("due", type_=sa.Double), rooms.c.announce_at),
    )
    .returning(rooms.c.last_number)
)
_ADD_MESSAGE = Prepared(
    messages.insert().values(bound(*(each.name for each in messages.c if each.name != "id"))).returning(messages.c.id)
)


def is_room(room: Room) -> sa.ColumnElement[bool]:
    return sa.and_(rooms.c.owner == room.owner, rooms.c.agent == room.agent, rooms.c.name == room.name)


def lock_room(connection: sa.Connection, room: Room) -> int:
    """Makes the room if it is new, and returns its id."""
    return int(_LOCK.scalar(connection, agent=room.agent, owner=room.owner, name=room.name))


def lock_room_by_id(connection: sa.Connection, room_id: int) -> None:
    _LOCK_BY_ID.all(connection, room_id=room_id)


def private_conversation(connection: sa.Connection, room_id: int) -> str:
    """The one conversation of a private chat."""
    found: str | None = _CONVERSATION.scalar(connection, room_id=room_id)
    if found:
        return found
    made = uuid.uuid4().hex
    _ADD_CONVERSATION.run(connection, id=made, room_id=room_id)
    return made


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
        "conversation_id": None,
        **more,
    }


def add_messages(
    connection: sa.Connection, room_id: int, new: Sequence[Mapping[str, object]], unsorted_at: float | None = None
) -> int:
    """Numbers and stores the rows, and returns the id of the last."""
    due = None if unsorted_at is None else unsorted_at + ANNOUNCE_AGAIN_SECONDS
    first = _COUNT.scalar(connection, room_id=room_id, added=len(new), due=due) - len(new) + 1
    *earlier, last = [{"room_id": room_id, "number": number, **row} for number, row in enumerate(new, first)]
    if earlier:
        connection.execute(messages.insert(), earlier)
    return int(_ADD_MESSAGE.scalar(connection, **last))
