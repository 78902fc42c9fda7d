"""Gives an agent lessons, and takes them away."""

from kibitz.contracts.v1.lessons_pb2 import Lesson, ListLessonsRequest
from kibitz.contracts.v1.lessons_rpc import LessonClient
from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.gateway.publisher import Publisher
from kibitz.shared.agents.bundle import digest
from kibitz.shared.agents.lessons import lesson_pages
from kibitz.shared.agents.runtime import Runtime


def lesson_id(agent: str, room: Room, subject: str) -> str:
    """The same for the same message or thread, so that learning it again replaces it."""
    return digest(repr((agent, room.owner, room.name, subject)).encode())[:32]


async def find_lessons(runtime: Runtime, request: ListLessonsRequest) -> list[Lesson]:
    return [each async for page in lesson_pages(runtime.client(LessonClient), request) for each in page]


async def known_lessons(runtime: Runtime, agent: str) -> list[Lesson]:
    """The oldest first, without their parts."""
    found = await find_lessons(runtime, ListLessonsRequest(agent=agent, without_parts=True))
    latest = {each.id: each for each in found}.values()
    return sorted((each for each in latest if each.is_known), key=lambda each: (each.learned_at, each.id))


async def teach(runtime: Runtime, lesson: Lesson) -> Lesson:
    """Gives it as it was stored. It is not known if no answer was left in it."""
    lesson.is_known = True
    stored = await runtime.client(LessonClient).put_lesson(lesson)
    if stored.is_known:
        await _set_has_lessons(runtime, lesson.agent, True)
    return stored


async def unlearn(runtime: Runtime, lesson: Lesson) -> None:
    client = runtime.client(LessonClient)
    whole = await client.list_lessons(ListLessonsRequest(agent=lesson.agent, after_revision=lesson.revision - 1))
    lesson.parts.extend(part for each in whole.lessons if each.id == lesson.id for part in each.parts)
    lesson.is_known = False
    await client.put_lesson(lesson)
    # Twice, for one may be taught meanwhile.
    for _ in range(2):
        await _set_has_lessons(runtime, lesson.agent, bool(await known_lessons(runtime, lesson.agent)))


async def _set_has_lessons(runtime: Runtime, name: str, has_lessons: bool) -> None:
    agent = await runtime.agents.get(await runtime.agents.current(name))
    if agent.has_lessons != has_lessons:
        await Publisher(runtime).revise(agent, lambda old: old.with_learned(old.learned, has_lessons))
