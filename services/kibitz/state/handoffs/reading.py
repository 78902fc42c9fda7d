"""Reads hand-offs, their conversations, and what staff have written."""

import sqlalchemy as sa

from kibitz.contracts.stored.v1.turn_pb2 import Outcome
from kibitz.contracts.v1 import handoff_pb2 as contract
from kibitz.contracts.v1.handoff_pb2 import Handoff
from kibitz.contracts.v1.turn_pb2 import Room, Turn
from kibitz.shared.language.addresses import address_in
from kibitz.shared.platform.database.prepared import Prepared, bound, one_of
from kibitz.shared.platform.errors import NotFoundError
from kibitz.state.rooms.messages import READABLE, WITHOUT_TURN, Row, in_history_of, stored_message, utterance
from kibitz.state.tables import conversations, handoffs, messages, rooms, turns

PAGE = 200
IS_OPEN = handoffs.c.closed_at.is_(None)

_rows = sa.select(handoffs, *rooms.c["agent", "owner", "name", "last_number"]).join_from(
    handoffs, rooms, rooms.c.id == handoffs.c.room_id
)
_BY_ID = Prepared(_rows.where(handoffs.c.id == sa.bindparam("id")))
_NEWEST = Prepared(
    _rows.where(handoffs.c.conversation_id == sa.bindparam("conversation_id"))
    .order_by(~IS_OPEN, handoffs.c.opened_at.desc())
    .limit(1)
)
_QUIET = Prepared(
    sa.select(handoffs.c.id).filter_by(**bound("room_id", "user_id")).where(IS_OPEN, handoffs.c.is_quiet).limit(1)
)
_MESSAGES = Prepared(sa.select(messages).where(one_of(messages.c.id, "ids")))
_OF_ROOM = Prepared(_rows.where(*(rooms.c[name] == value for name, value in bound("agent", "owner", "name").items())))
_REPLIES = Prepared(
    sa.select(messages)
    .where(messages.c.room_id == sa.bindparam("room_id"), messages.c.number > sa.bindparam("after"), WITHOUT_TURN)
    .order_by(messages.c.number)
    .limit(PAGE)
)


def row_of(connection: sa.Connection, handoff_id: str) -> Row:
    if row := _BY_ID.first(connection, id=handoff_id):
        return row  # type: ignore[no-any-return]
    raise NotFoundError(f"There is no hand-off {handoff_id}.")


def newest_row(connection: sa.Connection, conversation_id: str) -> Row | None:
    """The conversation's open hand-off, or else its last."""
    return _NEWEST.first(connection, conversation_id=conversation_id) or None


def is_with_staff(connection: sa.Connection, conversation_id: str, user: str) -> bool:
    row = newest_row(connection, conversation_id)
    return row is not None and row.closed_at is None and row.is_quiet and row.user_id == user


def has_quiet_handoff(connection: sa.Connection, room_id: int, user: str) -> bool:
    return _QUIET.first(connection, room_id=room_id, user_id=user) is not None


def described(connection: sa.Connection, rows: list[Row]) -> list[Handoff]:
    ids = [each for row in rows for each in (row.request_id, row.last_id, row.address_id) if each]
    said = {message.id: message for message in (_MESSAGES.all(connection, ids=ids) if ids else ())}
    return [
        Handoff(
            id=row.id,
            room=Room(agent=row.agent, owner=row.owner, name=row.name),
            room_id=row.room_id,
            conversation_id=row.conversation_id,
            request=utterance(said[row.request_id]),
            last=stored_message(said.get(row.last_id) or said[row.request_id]),
            address=address_in(said[row.address_id].text) if row.address_id in said else "",
            opened_at=row.opened_at,
            changed_at=row.changed_at,
            is_quiet=row.is_quiet,
            language=row.language,
            waiting_since=row.waiting_since,
            expires_at=row.expires_at,
            closed_at=row.closed_at,
            closed_by=row.closed_by and f"CLOSED_BY_{row.closed_by.upper()}",
        )
        for row in rows
        if row.request_id in said  # Its person may have been erased between the two statements.
    ]


def get_handoff(connection: sa.Connection, handoff_id: str) -> Handoff:
    for each in described(connection, [row_of(connection, handoff_id)]):
        return each
    raise NotFoundError(f"There is no hand-off {handoff_id}.")


def list_handoffs(connection: sa.Connection, request: contract.ListHandoffsRequest) -> contract.HandoffList:
    order = ["closed_at", "opened_at", "id"] if request.closed else ["opened_at", "id"]
    columns = [handoffs.c[name] for name in order]
    query = _rows.where(~IS_OPEN if request.closed else IS_OPEN)
    if request.most_urgent:
        waited = sa.case((handoffs.c.is_quiet, handoffs.c.waiting_since))
        query = query.order_by(waited.nulls_last(), handoffs.c.changed_at.desc())
    query = query.order_by(*(each.desc() if request.closed else each for each in columns))
    if request.agent:
        query = query.where(rooms.c.agent == request.agent)
    if request.user:
        query = query.where(handoffs.c.user_id == request.user)
    if request.timed_out_since:
        query = query.where(handoffs.c.closed_by == "no_answer", handoffs.c.closed_at > request.timed_out_since)
    if request.after_id:
        last = row_of(connection, request.after_id)
        # One that has opened again since has the time of that for its place.
        place = tuple(getattr(last, name) or last.changed_at for name in order)
        query = query.where(sa.tuple_(*columns) < place if request.closed else sa.tuple_(*columns) > place)
    limit = min(request.limit or PAGE, PAGE)
    rows = connection.execute(query.limit(limit + 1)).all()
    return contract.HandoffList(handoffs=described(connection, list(rows[:limit])), has_more=len(rows) > limit)


def details(connection: sa.Connection, handoff_id: str) -> contract.HandoffDetails:
    handoff = get_handoff(connection, handoff_id)
    newest = (
        sa.select(messages)
        .where(messages.c.conversation_id == handoff.conversation_id, messages.c.room_id == handoff.room_id)
        .where(sa.or_(READABLE, WITHOUT_TURN))
        .order_by(messages.c.number.desc())
        .limit(PAGE)
    )
    rows = {row.id: row for row in reversed(connection.execute(newest).all())}
    found = contract.HandoffDetails(handoff=handoff, messages=map(stored_message, rows.values()))
    head = connection.scalar(sa.select(conversations.c.head_turn_id).filter_by(id=handoff.conversation_id))
    ended = sa.select(*turns.c["id", "message_id", "outcome"]).where(turns.c.message_id.in_(rows))
    for turn in connection.execute(ended.where(turns.c.outcome.is_not(None)).order_by(turns.c.created_at)):
        outcome = Outcome.FromString(turn.outcome)
        if turn.id == head:
            found.state.CopyFrom(outcome.state)
        # Staff are not the owner, and these may name models, servers and settings.
        for field in ("state", "notices", "failure", "usage"):
            outcome.ClearField(field)
        found.outcomes[rows[turn.message_id].given_id].CopyFrom(outcome)
    return found


def reply_numbers(connection: sa.Connection, turn: Turn, after: int) -> list[int]:
    """Of what `list_replies` gives, in the turn's conversation and since it was last reset."""
    numbers = sa.select(messages.c.number).where(messages.c.room_id == turn.room_id, messages.c.number > after)
    later = numbers.where(in_history_of(turn.conversation_id), WITHOUT_TURN).order_by(messages.c.number)
    return list(connection.scalars(later.limit(PAGE)))


def list_replies(connection: sa.Connection, request: contract.ListRepliesRequest) -> contract.ReplyList:
    # Read first: once a hand-off is seen closed, its last messages are there.
    rows = _OF_ROOM.all(connection, agent=request.room.agent, owner=request.room.owner, name=request.room.name)
    if not rows:
        return contract.ReplyList()
    said = _REPLIES.all(connection, room_id=rows[0].room_id, after=request.after_number)
    still_open = described(connection, [row for row in rows if row.closed_at is None])
    newest = described(connection, [max(rows, key=lambda row: (row.closed_at is None, row.changed_at))])
    read_up_to = max(said[-1].number if said else 0, 0 if len(said) == PAGE else rows[0].last_number)
    return contract.ReplyList(
        messages=map(stored_message, said), open=still_open, newest=next(iter(newest), None), read_up_to=read_up_to
    )
