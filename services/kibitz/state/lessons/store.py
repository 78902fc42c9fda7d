"""The rows of lessons. Each change gives a lesson a new row, and whatever was derived from the old one goes with it."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from kibitz.contracts.stored.v1.lesson_pb2 import LessonPart, LessonParts
from kibitz.contracts.v1.lessons_pb2 import Lesson, LessonList, ListLessonsRequest
from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.shared.agents.lessons import has_answer, name_of
from kibitz.shared.platform.database import insert
from kibitz.state.tables import lesson_messages, lesson_readings, lessons, turns

_PAGE = 200
_PAGE_WITHOUT_PARTS = 2_000
_DESCRIBING = ("id", "agent", "parent", "link", "origin", "is_known", "name", "learned_at")

IS_READ = sa.exists().where(lesson_readings.c.lesson_id == lessons.c.id)


def _lesson(row: Any) -> Lesson:
    return Lesson(
        **{name: getattr(row, name) for name in _DESCRIBING},
        revision=row.revision,
        room=Room(agent=row.room_agent, owner=row.room_owner, name=row.room_name),
        parts=LessonParts.FromString(getattr(row, "parts", b"")).parts,
    )


def find(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Lesson]:
    return [_lesson(row) for row in connection.execute(sa.select(lessons).where(*conditions))]


def is_in(place: str) -> sa.ColumnElement[bool]:
    return sa.or_(lessons.c.room_name == place, lessons.c.parent == place)


def has_message(condition: sa.ColumnElement[bool]) -> sa.ColumnElement[bool]:
    """`condition` is on `lesson_messages`."""
    return lessons.c.revision.in_(sa.select(lesson_messages.c.revision).where(condition))


def page(connection: sa.Connection, request: ListLessonsRequest) -> LessonList:
    columns = [each for each in lessons.c if each is not lessons.c.parts or not request.without_parts]
    query = sa.select(*columns).where(lessons.c.revision > request.after_revision).order_by(lessons.c.revision)
    if request.agent:
        query = query.where(lessons.c.agent == request.agent)
    if request.place:
        query = query.where(is_in(request.place))
    if request.message_ids:
        query = query.where(has_message(lesson_messages.c.message_id.in_(list(request.message_ids))))
    if request.only_known:
        query = query.where(lessons.c.is_known)
    most = _PAGE_WITHOUT_PARTS if request.without_parts else _PAGE
    size = min(request.limit or most, most)
    rows = connection.execute(query.limit(size)).all()
    return LessonList(lessons=map(_lesson, rows), has_more=len(rows) == size)


def characters_of(parts: Sequence[LessonPart]) -> int:
    return sum(len(part.text) for part in parts)


def replace(connection: sa.Connection, lesson: Lesson, parts: Sequence[LessonPart]) -> Lesson:
    """The caller holds `lock_content`, so revisions are committed in order, and a reader of changes misses none.

    A row stays when its words have gone. It tells replicas so, and keeps a tagged thread from being learned again.
    """
    is_read = sa.exists().where(lesson_readings.c.lesson_id == lesson.id)
    if not (has_answer(parts) and (lesson.is_known or connection.scalar(sa.select(is_read)))):
        parts = []
    is_known = lesson.is_known and bool(parts)
    room = lesson.room if parts or not lesson.room.owner else Room()
    row = {name: getattr(lesson, name) for name in _DESCRIBING} | {
        "room_agent": room.agent,
        "room_owner": room.owner,
        "room_name": room.name,
        "is_known": is_known,
        "name": name_of(parts),
        "characters": characters_of(parts) if is_known else 0,
        "parts": LessonParts(parts=parts).SerializeToString(),
    }
    connection.execute(lessons.delete().where(lessons.c.id == lesson.id))
    stored = _lesson(connection.execute(lessons.insert().values(row).returning(lessons)).one())
    if said := {(part.message_id, part.user) for part in parts}:
        rows = [{"revision": stored.revision, "message_id": each, "user_id": user} for each, user in said]
        connection.execute(lesson_messages.insert(), rows)
    return stored


def current(connection: sa.Connection, revisions: Sequence[int]) -> Sequence[int]:
    return connection.scalars(sa.select(lessons.c.revision).where(lessons.c.revision.in_(revisions))).all()


def note_reading(connection: sa.Connection, turn_id: str, revisions: Sequence[int]) -> None:
    read = sa.select(lessons.c.id, turns.c.id).join_from(lessons, turns, turns.c.id == turn_id)
    noting = insert(connection, lesson_readings).from_select(
        ["lesson_id", "turn_id"], read.where(lessons.c.revision.in_(revisions))
    )
    connection.execute(noting.on_conflict_do_nothing())
