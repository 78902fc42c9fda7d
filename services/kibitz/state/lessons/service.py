"""The servicer that keeps lessons."""

import sqlalchemy as sa

from kibitz.contracts.v1.lessons_pb2 import Lesson, LessonList, LessonReading, ListLessonsRequest
from kibitz.contracts.v1.lessons_rpc import LessonServicer
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.errors import TooLargeError, UnavailableError
from kibitz.shared.platform.storable import storable
from kibitz.state.agents.registry import Drafts
from kibitz.state.lessons import store
from kibitz.state.lessons.erasure import redact_readers, unerased
from kibitz.state.tables import lessons
from kibitz.state.traces import lock_content

MAX_LESSONS = 10_000
MAX_CHARACTERS = 10_000_000
MAX_LESSON_CHARACTERS = 500_000


class LessonService(LessonServicer):
    def __init__(self, runtime: Runtime, drafts: Drafts) -> None:
        self._drafts = drafts
        self._database = runtime.database
        self._now = runtime.clock

    async def put_lesson(self, request: Lesson) -> Lesson:
        await self._drafts.check_may_change(request.agent)
        if store.characters_of(request.parts) > MAX_LESSON_CHARACTERS:
            raise TooLargeError(
                f"That has over {MAX_LESSON_CHARACTERS:,} characters. Attach long documents to /learn itself."
            )
        stored, has_lost_words = await self._database.transact(lambda db: _put(db, request, self._now()))
        if has_lost_words:
            await self._database.purge()
        return stored

    async def list_lessons(self, request: ListLessonsRequest) -> LessonList:
        return await self._database.read(lambda db: store.page(db, request))

    async def read_lessons(self, request: LessonReading) -> LessonReading:
        revisions = list(request.revisions)

        def read_for_turn(connection: sa.Connection) -> LessonReading:
            # So an erasure comes first, and the lesson is not given, or second, and finds the turn.
            lock_content(connection, shared=True)
            store.note_reading(connection, request.turn_id, revisions)
            return read(connection)

        def read(connection: sa.Connection) -> LessonReading:
            return LessonReading(revisions=store.current(connection, revisions))

        return await (self._database.transact(read_for_turn) if request.turn_id else self._database.read(read))

    async def drop_unread_words(self) -> None:
        """Of lessons that are no longer known, once the turns that read them have gone."""

        def drop(connection: sa.Connection) -> None:
            lock_content(connection)
            for lesson in store.find(connection, ~lessons.c.is_known, lessons.c.name != "", ~store.IS_READ):
                store.replace(connection, lesson, [])

        await self._database.transact(drop)


def _put(connection: sa.Connection, lesson: Lesson, now: float) -> tuple[Lesson, bool]:
    """Also says whether any text was taken out."""
    lock_content(connection)
    old = next(iter(store.find(connection, lessons.c.id == lesson.id)), Lesson())
    if lesson.revision not in (0, old.revision):
        raise UnavailableError("That lesson has just been changed. Try again.")
    if lesson.is_known and not lesson.revision:
        _check_room_for(connection, lesson)
    lesson.learned_at = old.learned_at if old.is_known else now
    for part in lesson.parts:
        part.text, part.sent_at = storable(part.text), part.sent_at or now
    new = store.replace(connection, lesson, unerased(connection, lesson.parts))
    redact_readers(connection, [(old, new)], now)
    return new, not {part.text for part in old.parts} <= {part.text for part in new.parts}


def _check_room_for(connection: sa.Connection, lesson: Lesson) -> None:
    totals = sa.select(sa.func.count(), sa.func.coalesce(sa.func.sum(lessons.c.characters), 0))
    replaced = sa.select(lessons.c.revision).where(lessons.c.id == lesson.id)
    others = totals.where(
        lessons.c.agent == lesson.agent, lessons.c.characters > 0, lessons.c.revision.not_in(replaced)
    )
    count, characters = connection.execute(others).one()
    if count >= MAX_LESSONS or characters + store.characters_of(lesson.parts) > MAX_CHARACTERS:
        raise TooLargeError(
            f"An agent can learn {MAX_LESSONS:,} messages and threads, with {MAX_CHARACTERS:,} characters in all. "
            "Make room with /unlearn."
        )
