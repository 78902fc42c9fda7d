"""Where the rooms that a turn may recall from end, and what was just said in them. Memory gets it with the turn."""

import json

import sqlalchemy as sa

from kibitz.contracts.v1.rooms_pb2 import ListMessagesRequest, RecentActivity, RoomInfo
from kibitz.contracts.v1.turn_pb2 import Turn
from kibitz.shared.platform.database.prepared import Prepared, bound, one_of
from kibitz.state.rooms.messages import PAGE, list_messages
from kibitz.state.tables import agent_versions, conversations, messages, rooms

# Memory reads a room about two seconds after it is used. When it is further behind than these cover, it asks.
_RECENT_SECONDS = 10
_MOST_MESSAGES = 20
_MOST_ROOMS_WITH_MESSAGES = 4

_recent = messages.c.room_id == rooms.c.id, messages.c.sent_at > sa.bindparam("since")
_is_active = sa.exists().where(*_recent, messages.c.number == rooms.c.last_number)
_first_recent = sa.select(sa.func.min(messages.c.number)).where(
    *_recent, messages.c.number > rooms.c.last_number - _MOST_MESSAGES
)
_reset_number = sa.select(conversations.c.reset_number).filter_by(id=sa.bindparam("conversation_id"))
_rooms = (
    sa.select(
        *rooms.c["id", "last_number"],
        sa.case((_is_active, _first_recent.scalar_subquery())).label("first_recent"),
        _reset_number.scalar_subquery().label("reset_number"),
    )
    .filter_by(**bound("owner", "agent"))
    .order_by(rooms.c.id != sa.bindparam("room_id"), rooms.c.id.desc())
    .limit(PAGE)
)
_PRIVATE_CHATS = Prepared(_rooms)
_CHANNELS = Prepared(_rooms.where(one_of(rooms.c.name, "names")))
_DEFINITION = Prepared(sa.select(agent_versions.c.definition).filter_by(**bound("version")))


def recent_activity(connection: sa.Connection, turn: Turn, now: float) -> RecentActivity:
    own, since = turn.room, now - _RECENT_SECONDS
    values = {"owner": own.owner, "agent": own.agent, "room_id": turn.room_id, "conversation_id": turn.conversation_id}
    if own.owner:
        rows = _PRIVATE_CHATS.all(connection, since=since, **values)
    else:
        agent = json.loads(_DEFINITION.scalar(connection, version=turn.agent.version) or "{}")
        shared = agent.get("memory", {}).get("shared_channels", ())
        rows = _CHANNELS.all(connection, since=since, names=[own.name, *shared], **values)

    # A private chat's newest messages are in the turn's history, so memory can do without them.
    active = [row.id for row in rows if row.first_recent and not (own.owner and row.id == turn.room_id)]
    with_messages = active[:_MOST_ROOMS_WITH_MESSAGES]
    activity = RecentActivity(agent=turn.agent, reset_number=rows[0].reset_number)
    for row in rows:
        if row.id in with_messages:
            request = ListMessagesRequest(room_id=row.id, after_number=row.first_recent - 1, limit=_MOST_MESSAGES)
            activity.rooms.append(list_messages(connection, request))
        else:
            activity.rooms.add(room=RoomInfo(id=row.id), after_number=row.last_number, read_up_to=row.last_number)
    return activity
