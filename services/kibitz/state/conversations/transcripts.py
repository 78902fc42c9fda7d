"""Reads a conversation in pages, with every branch and every turn."""

import sqlalchemy as sa

from kibitz.contracts.stored.v1.message_pb2 import ROLE_ASSISTANT
from kibitz.contracts.v1.conversations_pb2 import ReadConversationRequest, Transcript, TranscriptMessage, TranscriptTurn
from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.shared.platform.errors import NotFoundError
from kibitz.state.rooms.messages import ABANDONED, Row, stored_message
from kibitz.state.tables import conversations, messages, rooms, turn_outcomes, turns
from kibitz.state.turns.lifecycle import get_turn

PAGE = 50


def read_transcript(connection: sa.Connection, request: ReadConversationRequest) -> Transcript:
    room = connection.execute(sa.select(rooms).join(conversations).where(conversations.c.id == request.id)).first()
    if room is None:
        raise NotFoundError("There is no such conversation. It may have been erased, or have expired.")
    within = sa.select(messages).where(messages.c.conversation_id == request.id, messages.c.room_id == room.id)
    number = messages.c.number
    first_later, earlier_count = {
        "before": (request.before, PAGE),
        "after": (request.after + 1, 0),
        "around": (request.around, PAGE // 2),
        None: (room.last_number + 1, PAGE),
    }[request.WhichOneof("page")]
    later_count = PAGE - earlier_count
    earlier = connection.execute(
        within.where(number < first_later).order_by(number.desc()).limit(earlier_count + 1)
    ).all()
    later = connection.execute(within.where(number >= first_later).order_by(number).limit(later_count + 1)).all()
    rows = [*reversed(earlier[:earlier_count]), *later[:later_count]]
    listed = {row.id: TranscriptMessage(stored=stored_message(row), is_abandoned=row.role == ABANDONED) for row in rows}
    for row in connection.execute(_turns_of(list(listed))):
        message = listed[row.reply_id or row.message_id]
        if row.reply_id:  # A command's reply, and an abandoned one, are stored under other roles.
            message.stored.message.role = ROLE_ASSISTANT
        if row.result or message.stored.addressed:
            message.turns.append(_turn(connection, row))
    return Transcript(
        room=Room(agent=room.agent, owner=room.owner, name=room.name),
        messages=listed.values(),
        has_earlier=len(earlier) > earlier_count,
        has_later=len(later) > later_count,
    )


def _turns_of(message_ids: list[int]) -> sa.Executable:
    parent, reply, other = turns.alias(), messages.alias(), turns.alias()
    last_replied = (
        sa.select(other.c.id)
        .where(other.c.conversation_id == turns.c.conversation_id, other.c.status == "replied")
        .where(other.c.message_id < turns.c.message_id)
        .order_by(other.c.message_id.desc())
        .limit(1)
    )
    unreplied = turns.c.message_id.in_(message_ids) & (sa.func.coalesce(turns.c.reply_id, 0) == 0)
    return (
        sa.select(*turns.c["id", "message_id", "reply_id", "parent_id"], reply.c.number.label("parent_number"))
        .add_columns(last_replied.scalar_subquery().label("previous_id"), *turn_outcomes.c["result", "rating"])
        .select_from(turns)
        .outerjoin(turn_outcomes, turn_outcomes.c.turn_id == turns.c.id)
        .outerjoin(parent, parent.c.id == turns.c.parent_id)
        .outerjoin(reply, reply.c.id == parent.c.reply_id)
        .where(turns.c.reply_id.in_(message_ids) | unreplied)
        .order_by(turns.c.created_at)
    )


def _turn(connection: sa.Connection, row: Row) -> TranscriptTurn:
    shown = TranscriptTurn(turn=get_turn(connection, row.id), rating=row.rating)
    if row.previous_id and row.parent_id not in (None, row.previous_id):
        shown.branches_from = row.parent_number or 0
    return shown
