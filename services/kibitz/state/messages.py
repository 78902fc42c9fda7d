"""Reading rooms and their messages."""

from typing import Any

import sqlalchemy as sa

from kibitz.contracts.v1.archive_pb2 import ListMessagesRequest, ListRoomsRequest, MessageList, RoomInfo
from kibitz.contracts.v1.common_pb2 import ROLE_ASSISTANT, ROLE_USER, Utterance
from kibitz.contracts.v1.turn_pb2 import Outcome, Room, StoredMessage
from kibitz.shared.errors import NotFoundError
from kibitz.shared.users import user_digest
from kibitz.state.tables import conversations, erasures, messages, rooms, turns

PAGE = 1000
READABLE = sa.or_(messages.c.role == "user", messages.c.role == "assistant")

Row = sa.Row[*tuple[Any, ...]]


def utterance(row: Row) -> Utterance:
    return Utterance(
        id=row.given_id,
        role=ROLE_ASSISTANT if row.role == "assistant" else ROLE_USER,
        user=row.user_id,
        text=row.text,
        name=row.name,
        sent_at=row.sent_at,
        reply_to=row.reply_to,
    )


def stored_message(row: Row) -> StoredMessage:
    return StoredMessage(
        message=utterance(row), number=row.number, conversation_id=row.conversation_id, addressed=row.addressed
    )


def _room_info(row: Row) -> RoomInfo:
    return RoomInfo(id=row.id, room=Room(agent=row.agent, owner=row.owner, name=row.name), last_number=row.last_number)


def list_rooms(connection: sa.Connection, request: ListRoomsRequest) -> list[RoomInfo]:
    query = sa.select(rooms).where(rooms.c.id > request.after_id).order_by(rooms.c.id).limit(PAGE)
    if request.agent:
        query = query.where(rooms.c.agent == request.agent)
    if request.HasField("owner"):
        query = query.where(rooms.c.owner == request.owner)
    if request.names:
        query = query.where(rooms.c.name.in_(list(request.names)))
    if request.speaker:
        query = query.where(rooms.c.id.in_(sa.select(messages.c.room_id).where(messages.c.user_id == request.speaker)))
    return [_room_info(row) for row in connection.execute(query)]


def list_messages(connection: sa.Connection, request: ListMessagesRequest) -> MessageList:
    room = connection.execute(sa.select(rooms).where(rooms.c.id == request.room_id)).one_or_none()
    if room is None:
        raise NotFoundError(f"There is no room {request.room_id}.")
    in_room = messages.c.room_id == room.id
    unsorted = sa.select(sa.func.min(messages.c.number)).where(in_room, messages.c.conversation_id.is_(None))
    end = min(room.last_number, (connection.scalar(unsorted) or room.last_number + 1) - 1)
    limit = min(request.limit or PAGE, PAGE)
    query = (
        sa.select(messages, turns.c.outcome)
        .outerjoin(turns, turns.c.reply_id == messages.c.id)
        .where(in_room, READABLE, messages.c.number > request.after_number, messages.c.number <= end)
        .order_by(messages.c.number)
        .limit(limit)
    )
    if request.conversation_id:
        query = query.where(in_history_of(request.conversation_id))
    if request.user:
        query = query.where(messages.c.user_id == request.user)
    if ids := list(request.message_ids):
        answers = sa.and_(messages.c.role == "assistant", messages.c.reply_to.in_(ids))
        query = query.where(sa.or_(messages.c.given_id.in_(ids), answers))
    rows = connection.execute(query).all()
    listed = [_with_lasting(row) for row in rows]
    _add_epochs(connection, listed)
    read_up_to = rows[-1].number if len(rows) == limit else max(end, request.after_number)
    return MessageList(room=_room_info(room), messages=listed, read_up_to=read_up_to)


def in_history_of(conversation_id: str) -> sa.ColumnElement[bool]:
    reset_at = sa.select(conversations.c.reset_number).where(conversations.c.id == conversation_id).scalar_subquery()
    return sa.and_(messages.c.conversation_id == conversation_id, messages.c.number > reset_at)


def _with_lasting(row: Row) -> StoredMessage:
    stored = stored_message(row)
    constraints = Outcome.FromString(row.outcome or b"").state.constraints
    stored.lasting.extend(
        each for each in constraints if each.lasting and not each.remembered and each.source_message_id == row.reply_to
    )
    return stored


def _add_epochs(connection: sa.Connection, listed: list[StoredMessage]) -> None:
    digests = {each.message.user: user_digest(each.message.user) for each in listed}
    known = sa.select(erasures.c.user_digest, erasures.c.epoch).where(erasures.c.user_digest.in_(digests.values()))
    epochs = {row.user_digest: row.epoch for row in connection.execute(known)}
    for each in listed:
        each.epoch = epochs.get(digests[each.message.user], 0)
