"""Gives an agent lessons, and takes them away."""

from contextlib import suppress
from functools import partial

from kibitz.contracts.v1.lessons_pb2 import Lesson, ListLessonsRequest
from kibitz.contracts.v1.lessons_rpc import LessonClient
from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.gateway.publisher import Publisher
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.bundle import digest
from kibitz.shared.agents.lessons import lesson_pages
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.errors import KibitzError


def lesson_id(agent: str, room: Room, subject: str) -> str:
    """The same for the same message or thread, so that learning it again replaces it."""
    return digest(repr((agent, room.owner, room.name, subject)).encode())[:32]


async def find_lessons(runtime: Runtime, request: ListLessonsRequest) -> list[Lesson]:
    """One that changes between two pages is in both, and is given once."""
    pages = lesson_pages(runtime.client(LessonClient), request)
    return list({each.id: each async for page in pages for each in page}.values())


async def known_lessons(runtime: Runtime, agent: str) -> list[Lesson]:
    """The oldest first, without their parts."""
    found = await find_lessons(runtime, ListLessonsRequest(agent=agent, without_parts=True, only_known=True))
    return sorted(found, key=lambda each: (each.learned_at, each.id))


async def teach(runtime: Runtime, lesson: Lesson) -> Lesson:
    """Gives it as it was stored. It is not known if no answer was left in it."""
    lesson.is_known = True
    return await put_lesson(runtime, lesson)


async def unlearn(runtime: Runtime, listed: Lesson) -> None:
    request = ListLessonsRequest(agent=listed.agent, after_revision=listed.revision - 1, limit=1)
    whole = (await runtime.client(LessonClient).list_lessons(request)).lessons
    # If it has changed since it was listed, `state` refuses this.
    lesson = next((each for each in whole if each.id == listed.id), listed)
    lesson.is_known = False
    await put_lesson(runtime, lesson)


async def put_lesson(runtime: Runtime, lesson: Lesson) -> Lesson:
    stored = await runtime.client(LessonClient).put_lesson(lesson)
    await note_lessons(runtime, lesson.agent)
    return stored


async def note_lessons(runtime: Runtime, name: str) -> None:
    """Makes the agent's version say whether it has any. It looks again afterwards, for one may come or go meanwhile."""
    any_known = ListLessonsRequest(agent=name, without_parts=True, only_known=True, limit=1)
    while True:
        agent = await runtime.agents.get(await runtime.agents.current(name))
        has_lessons = bool((await runtime.client(LessonClient).list_lessons(any_known)).lessons)
        if agent.has_lessons == has_lessons:
            return
        await Publisher(runtime).revise(agent, partial(_with_lessons, has_lessons))


async def note_erased_lessons(runtime: Runtime) -> None:
    """An erasure may have taken an agent's last lesson. It has succeeded whatever becomes of this."""
    with suppress(KibitzError):
        for ref in await runtime.agents.in_service():
            if (await runtime.agents.get(ref)).has_lessons:
                await note_lessons(runtime, ref.name)


def _with_lessons(has_lessons: bool, agent: Agent) -> Agent:
    return agent.with_learned(agent.learned, has_lessons)
