"""Takes people's words out of lessons and of the turns that read them, and keeps those words from coming back."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

import sqlalchemy as sa

from kibitz.contracts.stored.v1.lesson_pb2 import LessonPart
from kibitz.contracts.v1.lessons_pb2 import Lesson
from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.shared.agents.bundle import digest
from kibitz.shared.platform.database import insert
from kibitz.shared.platform.users import user_digest
from kibitz.state.lessons import store
from kibitz.state.privacy.conversation import redact_conversation
from kibitz.state.privacy.deleted_content import DeletedContent
from kibitz.state.rooms.store import lock_room_by_id
from kibitz.state.tables import (
    EVERYONE,
    conversations,
    erasures,
    forgotten_messages,
    lesson_messages,
    lesson_readings,
    lessons,
    turns,
)
from kibitz.state.traces import drop_content
from kibitz.state.turns.snapshots import restart_turns

_READERS = (
    sa.select(conversations.c.room_id, turns.c.conversation_id, sa.func.min(turns.c.message_id))
    .select_from(lesson_readings.join(turns).join(conversations))
    .where(lesson_readings.c.lesson_id == sa.bindparam("lesson_id"))
    .group_by(conversations.c.room_id, turns.c.conversation_id)
)


def lessons_of(connection: sa.Connection, user: str) -> list[Lesson]:
    return store.find(connection, store.has_message(lesson_messages.c.user_id == user))


def erase_from_lessons(connection: sa.Connection, user: str, now: float) -> None:
    """Call it once their messages are deleted, or those would account for the words that a reply has from a lesson."""
    theirs = store.find(connection, lessons.c.room_owner == user)
    _drop_parts(connection, theirs, lambda _: True, now)
    _drop_parts(connection, lessons_of(connection, user), lambda part: part.user == user, now)


def blank_in_lessons(connection: sa.Connection, room: Room, message_ids: Collection[str], now: float) -> None:
    """As `erase_from_lessons`, for single messages."""
    in_room = (lessons.c.room_agent == room.agent, lessons.c.room_owner == room.owner, store.is_in(room.name))
    found = store.find(connection, store.has_message(lesson_messages.c.message_id.in_(message_ids)), *in_room)
    if gone := {_digest_of(part) for lesson in found for part in lesson.parts if part.message_id in message_ids}:
        rows = [{"digest": each} for each in gone]
        connection.execute(insert(connection, forgotten_messages).on_conflict_do_nothing(), rows)
        _drop_parts(connection, found, lambda part: part.message_id in message_ids, now)


def unerased(connection: sa.Connection, parts: Sequence[LessonPart]) -> list[LessonPart]:
    """Discord still has the messages that were erased here, and gives them whenever a thread is read."""
    people = sa.select(*erasures.c["user_digest", "erased_at"])
    people = people.where(erasures.c.user_digest.in_({user_digest(part.user) for part in parts}))
    erased_at = {row.user_digest: row.erased_at for row in connection.execute(people)}
    said = sa.select(forgotten_messages).where(forgotten_messages.c.digest.in_(set(map(_digest_of, parts))))
    forgotten = set(connection.scalars(said))
    return [
        part
        for part in parts
        if part.sent_at > erased_at.get(user_digest(part.user), 0) and _digest_of(part) not in forgotten
    ]


def _digest_of(part: LessonPart) -> str:
    return digest(f"{part.user} {part.message_id} {part.sent_at}".encode())


def _drop_parts(
    connection: sa.Connection, found: Sequence[Lesson], is_gone: Callable[[LessonPart], bool], now: float
) -> None:
    changes = [(old, store.replace(connection, old, [it for it in old.parts if not is_gone(it)])) for old in found]
    redact_readers(connection, changes, now)


def redact_readers(connection: sa.Connection, changes: Sequence[tuple[Lesson, Lesson]], now: float) -> None:
    """Takes lessons as they were and as they are. What they lost leaves every conversation that read them."""
    affected: defaultdict[tuple[int, str], DeletedContent] = defaultdict(DeletedContent)
    kept: defaultdict[str, list[str]] = defaultdict(list)
    for old, new in changes:
        staying = _texts_of(new)
        lost = _texts_of(old) - staying
        readers = connection.execute(_READERS, {"lesson_id": old.id}).all() if lost else []
        for room_id, conversation_id, first_row in readers:
            affected[room_id, conversation_id].texts[first_row] += lost
            affected[room_id, conversation_id].lessons.add(old.id)
            kept[conversation_id] += staying
    if affected:
        drop_content(connection, EVERYONE, now)
    for (room_id, conversation_id), forgotten in sorted(affected.items()):
        lock_room_by_id(connection, room_id)
        restart_turns(connection, [conversation_id])
        redact_conversation(connection, conversation_id, forgotten, lambda _: False, kept[conversation_id])


def _texts_of(lesson: Lesson) -> set[str]:
    return {text for part in lesson.parts for text in (part.text, part.title, part.file) if text}
