"""A channel's messages: recorded first, and then placed in conversations in the order that they came."""

from collections.abc import Sequence

import sqlalchemy as sa

from kibitz.contracts.v1.agent_pb2 import AgentRef
from kibitz.contracts.v1.rooms_pb2 import MessageList, PlaceRequest, RecordRequest, RoomInfo
from kibitz.contracts.v1.threads_pb2 import UnsortedMessages
from kibitz.shared.platform.database import insert
from kibitz.shared.platform.errors import KibitzError, RateLimitedError
from kibitz.state.agents.versions import version_in_service
from kibitz.state.handoffs.reading import is_with_staff
from kibitz.state.rooms.messages import READABLE, WITHOUT_TURN, stored_message
from kibitz.state.rooms.store import ANNOUNCE_AGAIN_SECONDS, add_messages, lock_room, lock_room_by_id, message_row
from kibitz.state.tables import conversations, messages, rooms, turns
from kibitz.state.turns import lifecycle
from kibitz.state.turns.admission import Limits

_CONTEXT_MESSAGES = 100
_BATCH_MESSAGES = 200


def record(connection: sa.Connection, request: RecordRequest, now: float) -> MessageList:
    version_in_service(connection, request.room.agent)
    room_id = lock_room(connection, request.room)
    ids = [message.id for message in request.messages]
    these = sa.select(messages).where(messages.c.room_id == room_id, messages.c.given_id.in_(ids))
    known = {row.given_id for row in connection.execute(these)}
    first_of_each = {message.id: message for message in reversed(request.messages)}
    new = [message_row(first_of_each[each], now) for each in dict.fromkeys(ids) if each not in known]
    if new:
        add_messages(connection, room_id, new, unsorted_at=now)
    stored = {row.given_id: stored_message(row) for row in connection.execute(these)}
    return MessageList(room=RoomInfo(id=room_id, room=request.room), messages=[stored[each] for each in ids])


def unsorted(connection: sa.Connection, room_id: int) -> UnsortedMessages:
    room = connection.execute(sa.select(rooms).where(rooms.c.id == room_id)).one_or_none()
    in_room = sa.select(messages).where(messages.c.room_id == room_id)
    waiting = in_room.where(messages.c.conversation_id.is_(None)).order_by(messages.c.number).limit(_BATCH_MESSAGES)
    fresh = connection.execute(waiting).all()
    if room is None or not fresh:
        return UnsortedMessages()
    placed = in_room.where(messages.c.conversation_id.is_not(None), messages.c.role != "blank")
    heard = placed.where(sa.or_(READABLE, WITHOUT_TURN))
    newest = connection.execute(heard.order_by(messages.c.number.desc()).limit(_CONTEXT_MESSAGES))
    replied_to = connection.execute(placed.where(messages.c.given_id.in_({row.reply_to for row in fresh} - {""})))
    context = {row.number: row for row in (*newest, *replied_to)}
    return UnsortedMessages(
        agent=AgentRef(name=room.agent, version=version_in_service(connection, room.agent)),
        context=[stored_message(context[number]) for number in sorted(context)],
        fresh=[stored_message(row) for row in fresh],
    )


def place(connection: sa.Connection, request: PlaceRequest, now: float, limits: Limits) -> list[lifecycle.TurnChange]:
    """Returns the turns among the messages: each is now pending in its conversation, or was not for the bot."""
    lock_room_by_id(connection, request.room_id)
    waiting = sa.and_(messages.c.room_id == request.room_id, messages.c.conversation_id.is_(None))
    numbers = [placement.number for placement in request.placements]
    found = sa.select(*messages.c["number", "id", "addressed", "user_id"], turns.c.id.label("turn_id"))
    found = found.outerjoin(turns, turns.c.message_id == messages.c.id).where(waiting, messages.c.number.in_(numbers))
    rows = {row.number: row for row in connection.execute(found)}
    # A batch's new conversations hang together, so one that is partly out of date is dropped whole.
    placements = request.placements if len(rows) == len(numbers) else []

    changed = []
    for placement in placements:
        row, conversation_id = rows[placement.number], placement.conversation_id
        addressed = row.addressed or placement.for_bot
        # The bot's silence must not make their next message look like one for the channel.
        addressed = addressed or bool(row.turn_id and is_with_staff(connection, conversation_id, row.user_id))
        is_follow_up = row.turn_id and addressed and not row.addressed
        refusal = _refusal(connection, row.user_id, now, limits) if is_follow_up else None
        conversation = {"id": conversation_id, "room_id": request.room_id}
        connection.execute(insert(connection, conversations).on_conflict_do_nothing(), conversation)
        connection.execute(
            messages.update()
            .where(messages.c.id == row.id)
            .values(conversation_id=conversation_id, addressed=addressed)
        )
        if row.turn_id:
            changed.append(_place_turn(connection, row.turn_id, conversation_id, addressed, refusal, now))
    if connection.scalar(sa.select(messages.c.id).where(waiting).limit(1)) is None:
        connection.execute(rooms.update().where(rooms.c.id == request.room_id).values(announce_at=None))
    return changed


def _refusal(connection: sa.Connection, user: str, now: float, limits: Limits) -> KibitzError | None:
    try:
        limits.check_rate(connection, user, now)
        limits.check_budget(connection, user, now)
    except RateLimitedError as error:
        return error
    return None


def _place_turn(
    connection: sa.Connection,
    turn_id: str,
    conversation_id: str,
    addressed: bool,
    refusal: KibitzError | None,
    now: float,
) -> lifecycle.TurnChange:
    due = sa.case((turns.c.status == "pending", now + ANNOUNCE_AGAIN_SECONDS), else_=turns.c.announce_at)
    connection.execute(
        turns.update().where(turns.c.id == turn_id).values(conversation_id=conversation_id, announce_at=due)
    )
    if refusal:
        return lifecycle.refuse(connection, turn_id, refusal, now)
    turn = lifecycle.get_turn(connection, turn_id)
    if addressed or turn.options.help_channel:
        return lifecycle.TurnChange(turn)
    return lifecycle.cancel(connection, turn_id, now)


def take_overdue(connection: sa.Connection, now: float) -> Sequence[int]:
    """Channels whose messages have waited too long to be sorted."""
    overdue = sa.select(rooms.c.id).where(rooms.c.announce_at <= now).with_for_update(skip_locked=True)
    taking = rooms.update().where(rooms.c.id.in_(overdue)).values(announce_at=now + ANNOUNCE_AGAIN_SECONDS)
    return connection.scalars(taking.returning(rooms.c.id)).all()
