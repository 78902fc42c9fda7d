"""Taking things out of the record: a person, single messages, a message's old words, or everything past an age."""

import time
from collections.abc import Sequence

import sqlalchemy as sa

from kibitz.contracts.v1.archive_pb2 import BlankRequest, EditRequest, ExpireRequest
from kibitz.contracts.v1.common_pb2 import Constraint
from kibitz.contracts.v1.erasure_pb2 import Erasure
from kibitz.contracts.v1.turn_pb2 import Outcome
from kibitz.shared.database import insert
from kibitz.shared.language import words
from kibitz.shared.users import user_digest
from kibitz.state.messages import ABANDONED, READABLE
from kibitz.state.resent.copies import drop_copies
from kibitz.state.rooms import named
from kibitz.state.snapshots import scrub
from kibitz.state.tables import conversations, erasures, files, messages, rooms, settings, steps, turns
from kibitz.state.traces.forgetting import drop_content, drop_spans
from kibitz.state.traces.tables import EVERYONE
from kibitz.state.turns import Ending, cancel

_CONFIRM_AGAIN_SECONDS = 30


def erase_user(connection: sa.Connection, user: str, now: float) -> tuple[Erasure, Sequence[str]]:
    """Gives what the other services must confirm, and the turns that were still pending."""
    drop_content(connection, EVERYONE, now)
    unconfirmed = {"unconfirmed_user": user, "announce_at": now + _CONFIRM_AGAIN_SECONDS}
    epoch = connection.execute(
        insert(connection, erasures)
        .values(user_digest=user_digest(user), epoch=1, **unconfirmed)
        .on_conflict_do_update(index_elements=["user_digest"], set_={"epoch": erasures.c.epoch + 1, **unconfirmed})
        .returning(erasures.c.epoch)
    ).scalar_one()

    theirs = messages.c.user_id == user
    their_rooms = sa.or_(rooms.c.owner == user, rooms.c.id.in_(sa.select(messages.c.room_id).where(theirs)))
    connection.execute(sa.select(rooms.c.id).where(their_rooms).order_by(rooms.c.id).with_for_update())
    their_turns = sa.select(turns.c.id).join(messages, messages.c.id == turns.c.message_id).where(theirs)
    pending = connection.scalars(their_turns.where(turns.c.status == "pending")).all()
    connection.execute(rooms.delete().where(rooms.c.owner == user))

    shared = set(connection.scalars(sa.select(messages.c.conversation_id).where(theirs).distinct())) - {None}
    for table in (messages, files, settings):
        connection.execute(table.delete().where(table.c.user_id == user))
    scrub(connection, shared, lambda constraint: constraint.speaker == user)
    for conversation_id in shared:
        _find_head_again(connection, conversation_id)
    return Erasure(user=user, epoch=epoch), pending


def confirm(connection: sa.Connection, erasure: Erasure) -> None:
    this = erasures.update().where(
        erasures.c.user_digest == user_digest(erasure.user), erasures.c.epoch == erasure.epoch
    )
    connection.execute(this.values(unconfirmed_user=None, announce_at=None))


def take_unconfirmed(connection: sa.Connection, now: float) -> list[Erasure]:
    taking = erasures.update().where(erasures.c.announce_at <= now).values(announce_at=now + _CONFIRM_AGAIN_SECONDS)
    rows = connection.execute(taking.returning(erasures.c.unconfirmed_user, erasures.c.epoch))
    return [Erasure(user=row.unconfirmed_user, epoch=row.epoch) for row in rows]


def blank(connection: sa.Connection, request: BlankRequest, now: float) -> list[Ending]:
    """The rows stay, for the turns after them hang on them. Gives the turns that it cancelled."""
    drop_content(connection, request.room.owner, now)
    room_id = connection.scalar(sa.select(rooms.c.id).where(named(request.room)).with_for_update())
    ids = set(request.message_ids)
    owner = request.room.owner
    with_copies, copy_ids = drop_copies(connection, owner, room_id, ids) if owner else (set(), set())
    answers = sa.and_(messages.c.role.in_(["assistant", ABANDONED]), messages.c.reply_to.in_(ids))
    these = messages.update().where(messages.c.room_id == room_id, sa.or_(messages.c.given_id.in_(ids), answers))
    blanked = connection.execute(
        these.values(role="blank", text="").returning(*messages.c["id", "conversation_id"])
    ).all()
    rows = [row.id for row in blanked]
    drop_spans(connection, rows)
    unanswered = sa.select(turns.c.id).where(turns.c.message_id.in_(rows), turns.c.status == "pending")
    cancelled = [cancel(connection, turn_id, now) for turn_id in connection.scalars(unanswered).all()]
    connection.execute(turns.update().where(turns.c.message_id.in_(rows)).values(options=b""))
    made = []
    for turn in connection.execute(sa.select(turns).where(turns.c.reply_id.in_(rows))).all():
        outcome = Outcome.FromString(turn.outcome)
        made += [file.id for file in outcome.files]
        kept = Outcome(state=outcome.state)
        connection.execute(turns.update().where(turns.c.id == turn.id).values(outcome=kept.SerializeToString()))
    connection.execute(files.delete().where(sa.or_(files.c.message_id.in_(rows), files.c.id.in_(made))))
    anything_left = sa.exists().where(messages.c.room_id == room_id, READABLE)
    if blanked and owner:
        connection.execute(files.delete().where(files.c.room_id == room_id, ~anything_left))
    affected, gone = {row.conversation_id for row in blanked} | with_copies, ids | copy_ids
    scrub(connection, affected, lambda constraint: constraint.source_message_id in gone)
    return cancelled


def edit(connection: sa.Connection, request: EditRequest, now: float) -> None:
    """A constraint stays unless its very words were edited away, so mending a typo costs nothing."""
    drop_content(connection, request.room.owner, now)
    room_id = connection.scalar(sa.select(rooms.c.id).where(named(request.room)).with_for_update())
    new = request.message
    this = sa.and_(
        messages.c.room_id == room_id,
        messages.c.given_id == new.id,
        messages.c.user_id == new.user,
        messages.c.role == "user",
    )
    old = connection.execute(sa.select(messages).where(this)).one_or_none()
    if old is None:
        return
    connection.execute(messages.update().where(this).values(text=new.text))
    from_then_on = sa.and_(
        turns.c.conversation_id == old.conversation_id, turns.c.status == "replied", turns.c.message_id >= old.id
    )
    _drop_readings(connection, from_then_on)
    dropped_words = set(words(old.text)) - set(words(new.text))

    def is_gone(constraint: Constraint) -> bool:
        return constraint.source_message_id == new.id and not dropped_words.isdisjoint(words(constraint.value))

    since = sa.select(turns.c.outcome).where(from_then_on)
    states = (Outcome.FromString(outcome).state for outcome in connection.scalars(since).all())
    if any(is_gone(constraint) for state in states for constraint in (*state.constraints, *state.set_aside)):
        scrub(connection, [old.conversation_id], is_gone)


def _drop_readings(connection: sa.Connection, these: sa.ColumnElement[bool]) -> None:
    """They quote the message as it was, and so may those of its follow-ups."""
    ids = sa.select(turns.c.id).where(these)
    connection.execute(steps.delete().where(steps.c.turn_id.in_(ids), steps.c.name.endswith("/reading")))
    for turn in connection.execute(sa.select(*turns.c["id", "outcome"]).where(these)).all():
        outcome = Outcome.FromString(turn.outcome)
        outcome.ClearField("commands")
        outcome.state.ClearField("last_questions")
        connection.execute(turns.update().where(turns.c.id == turn.id).values(outcome=outcome.SerializeToString()))


def expire(connection: sa.Connection, request: ExpireRequest, now: float | None = None) -> None:
    of_agent = sa.select(rooms.c.id).where(rooms.c.agent == request.agent)
    owed = sa.select(turns.c.message_id).where(sa.or_(turns.c.status == "pending", turns.c.announce_at.is_not(None)))
    old = sa.and_(messages.c.room_id.in_(of_agent), messages.c.sent_at < request.sent_before)
    expiring = sa.and_(old, messages.c.id.not_in(owed))
    if connection.scalar(sa.select(messages.c.id).where(expiring).limit(1)):
        drop_content(connection, EVERYONE, now or time.time())
    connection.execute(messages.delete().where(expiring))
    connection.execute(files.delete().where(files.c.room_id.in_(of_agent), files.c.stored_at < request.sent_before))


def _find_head_again(connection: sa.Connection, conversation_id: str) -> None:
    replied = sa.select(turns.c.id).where(turns.c.conversation_id == conversation_id, turns.c.status == "replied")
    lost = conversations.update().where(
        conversations.c.id == conversation_id, conversations.c.head_turn_id.not_in(replied)
    )
    connection.execute(lost.values(head_turn_id=replied.order_by(turns.c.message_id.desc()).limit(1).scalar_subquery()))
