"""Opens, answers and closes hand-offs. Each change is made under its room's lock."""

import uuid
from collections.abc import Collection
from hashlib import sha256

import sqlalchemy as sa

from kibitz.contracts.stored.v1.message_pb2 import Utterance
from kibitz.contracts.v1.handoff_pb2 import Handoff, HandoffStep, StaffAnswer, StaffReply
from kibitz.contracts.v1.turn_pb2 import RoomMessage, Turn
from kibitz.shared.agents.turns.handoffs import have_staff_joined, phrase
from kibitz.shared.platform.database.prepared import Prepared
from kibitz.shared.platform.errors import InvalidInputError, LeaseLostError
from kibitz.shared.platform.users import is_anonymous
from kibitz.state.handoffs.reading import IS_OPEN, get_handoff, newest_row, row_of
from kibitz.state.outbox.entries import tell_person, tell_staff
from kibitz.state.rooms.messages import ABANDONED, NOTICE, STAFF, Row, stored_message
from kibitz.state.rooms.store import add_messages, lock_room_by_id, message_row
from kibitz.state.tables import handoffs, messages, turns

IDLE_SECONDS = 24 * 3600
"""Staff may forget to hand back, and whoever returns another day should find the bot."""

_OVERDUE = Prepared(sa.select(handoffs.c.id).where(handoffs.c.expires_at <= sa.bindparam("now")).limit(500))


def apply_step(connection: sa.Connection, turn: Turn, step: HandoffStep, now: float) -> str:
    """Part of the turn's commit. Returns the hand-off's id."""
    row = newest_row(connection, turn.conversation_id)
    message_id = connection.scalar(sa.select(turns.c.message_id).filter_by(id=turn.id))
    heard = {"last_id": message_id, "changed_at": now}
    address = {"address_id": message_id} if step.has_address else {}
    waiting = {"waiting_since": now, "expires_at": step.expires_at}
    if row is None or row.closed_at is not None:
        if step.kind == HandoffStep.KIND_PASS_ON:
            raise LeaseLostError(f"The hand-off was closed during turn {turn.id}, so the bot must answer it anew.")
        if step.kind == HandoffStep.KIND_CLOSE:
            return ""
        place = {"room_id": turn.room_id, "conversation_id": turn.conversation_id, "user_id": turn.message.user}
        opened = {"id": turn.id, "request_id": message_id, "language": step.language, "opened_at": now, **address}
        connection.execute(handoffs.insert().values(**opened, **place, **heard, **waiting, is_quiet=step.is_quiet))
        tell_staff(connection, turn.id, message_id, now)
        return turn.id
    if step.kind == HandoffStep.KIND_CLOSE:
        _close(connection, row, "person", now)
        return str(row.id)
    if row.user_id == turn.message.user:
        heard |= address
    if step.is_quiet and not row.is_quiet:
        heard |= {**waiting, "opened_at": now, "is_quiet": True}
    _update(connection, row, **heard, **(waiting if row.waiting_since is None else {}))
    return str(row.id)


def reply(connection: sa.Connection, request: StaffReply, now: float) -> tuple[Handoff, RoomMessage]:
    named = _locked(connection, request.handoff_id)
    if is_anonymous(named.user_id):
        raise InvalidInputError("This person's client names no user, so a reply could reach someone else.")
    if not _last_said(connection, named):
        raise InvalidInputError("This person has deleted the conversation, so a reply would reach nobody.")
    # Someone may have asked again since, and a conversation has only one that is open.
    row = newest_row(connection, named.conversation_id) or named
    message_id = f"staff-{sha256(f'{named.id} {request.key or uuid.uuid4()}'.encode()).hexdigest()[:32]}"
    stored = sa.select(messages).filter_by(room_id=row.room_id, given_id=message_id)
    if not (repeated := connection.execute(stored).first()):
        added = _say(connection, named, STAFF, Utterance(id=message_id, text=request.text, name=request.name), now)
        _mark_answered(connection, row, now, last_id=added, closed_at=None, closed_by=None)
    elif repeated.role == STAFF and repeated.text != request.text:
        raise InvalidInputError(f"Another reply in this hand-off has the id {request.key!r}.")
    return get_handoff(connection, row.id), stored_message(connection.execute(stored).one())


def note_answer(connection: sa.Connection, answer: StaffAnswer, now: float) -> Handoff:
    row = _locked(connection, answer.id)
    last_at = connection.scalar(sa.select(messages.c.sent_at).filter_by(id=row.last_id, role="user")) or 0
    if row.closed_at is None and answer.sent_at >= last_at:
        _mark_answered(connection, row, now)
    return get_handoff(connection, row.id)


def close(connection: sa.Connection, handoff_id: str, now: float) -> Handoff:
    row = _locked(connection, handoff_id)
    if row.closed_at is None:
        _close(connection, row, "staff", now, notice="closed")
    return get_handoff(connection, handoff_id)


def close_deleted(connection: sa.Connection, conversation_ids: Collection[str], now: float) -> None:
    """Nobody waits in a conversation once all their messages in it are deleted."""
    still_open = sa.select(handoffs).where(handoffs.c.conversation_id.in_(conversation_ids), IS_OPEN)
    for row in connection.execute(still_open).all():
        if not _last_said(connection, row):
            _close(connection, row, "person", now)


def overdue(connection: sa.Connection, now: float) -> list[str]:
    return [row.id for row in _OVERDUE.all(connection, now=now)]


def expire(connection: sa.Connection, handoff_id: str, now: float) -> Handoff:
    row = _locked(connection, handoff_id)
    if row.expires_at is not None and row.expires_at <= now:
        if row.waiting_since is None:
            _close(connection, row, "idleness", now)
        else:
            _close(connection, row, "no_answer", now, notice="lapsed" if have_staff_joined(row) else "no_answer")
    return get_handoff(connection, handoff_id)


def _locked(connection: sa.Connection, handoff_id: str) -> Row:
    lock_room_by_id(connection, row_of(connection, handoff_id).room_id)
    return row_of(connection, handoff_id)


def _close(connection: sa.Connection, row: Row, by: str, now: float, notice: str = "") -> None:
    _update(connection, row, closed_at=now, closed_by=by, changed_at=now, expires_at=None)
    if notice and row.is_quiet:
        text = phrase(row.language, notice)
        _say(connection, row, NOTICE, Utterance(id=f"notice-{uuid.uuid4().hex}", text=text), now)


def _mark_answered(connection: sa.Connection, row: Row, now: float, **more: object) -> None:
    _update(connection, row, changed_at=now, waiting_since=None, expires_at=now + IDLE_SECONDS, is_quiet=True, **more)


def _update(connection: sa.Connection, row: Row, **values: object) -> None:
    connection.execute(handoffs.update().filter_by(id=row.id).values(values))


def _last_said(connection: sa.Connection, row: Row) -> str:
    """The id of the newest message of the person who asked, if any is left."""
    theirs = sa.select(messages.c.given_id).filter_by(
        conversation_id=row.conversation_id, room_id=row.room_id, user_id=row.user_id
    )
    left = theirs.where(messages.c.role.in_(["user", ABANDONED]))
    return connection.scalar(left.order_by(messages.c.number.desc()).limit(1)) or ""


def _say(connection: sa.Connection, row: Row, role: str, message: Utterance, now: float) -> int:
    """As the bot's replies do, it belongs to the person whom it answers, and is erased with them."""
    message.user, message.reply_to = row.user_id, _last_said(connection, row)
    new = message_row(message, now, conversation_id=row.conversation_id, role=role)
    added = add_messages(connection, row.room_id, [new])
    tell_person(connection, row.id, added, now)
    return added
