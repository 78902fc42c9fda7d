"""Erases a person from `state`'s tables, and records the erasure until every other service has confirmed it."""

from collections.abc import Sequence

import sqlalchemy as sa

from kibitz.contracts.v1.erasure_pb2 import Erasure
from kibitz.shared.platform.database import insert
from kibitz.shared.platform.users import user_digest
from kibitz.state import geocoding
from kibitz.state.corrections.visitors import release_wordings
from kibitz.state.lessons.erasure import erase_from_lessons
from kibitz.state.outcomes.ratings import forget_ratings
from kibitz.state.privacy.conversation import redact_conversation
from kibitz.state.privacy.deleted_content import content_of_messages
from kibitz.state.tables import EVERYONE, conversations, erasures, files, messages, ratings, rooms, settings, turns
from kibitz.state.traces import drop_content
from kibitz.state.turns.snapshots import restart_turns

_CONFIRM_AGAIN_SECONDS = 30


def erase_user(connection: sa.Connection, user: str, now: float) -> tuple[Erasure, Sequence[str]]:
    """Returns the erasure for the other services to confirm, and the turns that were still pending."""
    drop_content(connection, EVERYONE, now)
    # All of it, since nothing records who asked for what.
    geocoding.clear_cache(connection)
    unconfirmed = {"unconfirmed_user": user, "erased_at": now, "announce_at": now + _CONFIRM_AGAIN_SECONDS}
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
    release_wordings(connection, theirs)
    connection.execute(rooms.delete().where(rooms.c.owner == user))

    forget_ratings(connection, ratings.c.user_id == user)
    shared = content_of_messages(connection, theirs, with_names=True)
    for table in (messages, files, settings):
        connection.execute(table.delete().where(table.c.user_id == user))
    restart_turns(connection, shared.keys())
    for conversation_id, forgotten in shared.items():
        redact_conversation(connection, conversation_id, forgotten, lambda constraint: constraint.speaker == user)
        _find_head_again(connection, conversation_id)
    erase_from_lessons(connection, user, now)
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


def _find_head_again(connection: sa.Connection, conversation_id: str) -> None:
    replied = sa.select(turns.c.id).where(turns.c.conversation_id == conversation_id, turns.c.status == "replied")
    lost = conversations.update().where(
        conversations.c.id == conversation_id, conversations.c.head_turn_id.not_in(replied)
    )
    connection.execute(lost.values(head_turn_id=replied.order_by(turns.c.message_id.desc()).limit(1).scalar_subquery()))
