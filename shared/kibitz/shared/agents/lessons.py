"""Lessons: what an agent has learned from people's messages. Their names, and the sections that are searched."""

import re
from collections.abc import AsyncIterator, Iterator, Sequence

from kibitz.contracts.stored.v1.lesson_pb2 import LessonPart
from kibitz.contracts.v1.lessons_pb2 import Lesson, ListLessonsRequest
from kibitz.contracts.v1.lessons_rpc import LessonClient
from kibitz.shared.agents.knowledge import Section
from kibitz.shared.language.markdown import one_line, shortened

TYPED, MESSAGE, THREAD, TAG, UNTAGGED = "typed", "message", "thread", "tag", "untagged"
"""The origins of a lesson."""

_NAME_CHARACTERS = 99
_SECTION_CHARACTERS = 4_000
_FENCED = r"^ {0,3}(?P<fence>`{3,}|~{3,})[^\n]*\n.*?(?:^ {0,3}(?P=fence)|\Z)"
_CODE = re.compile(_FENCED, re.DOTALL | re.MULTILINE)
_CODE_OR_BREAK = re.compile(rf"{_FENCED}|\n\n(?=\S)", re.DOTALL | re.MULTILINE)
_HEADING = re.compile(r"#+ +(.+)")
_MARKS = re.compile(r"^ *(?:[>*#-]+ +)+|\*\*|`", re.MULTILINE)


async def lesson_pages(client: LessonClient, request: ListLessonsRequest) -> AsyncIterator[Sequence[Lesson]]:
    while (page := await client.list_lessons(request)).lessons:
        request.after_revision = page.lessons[-1].revision
        yield page.lessons
        if not page.has_more:
            return


def has_answer(parts: Sequence[LessonPart]) -> bool:
    return any(part.kind in (LessonPart.KIND_ANSWER, LessonPart.KIND_FILE) for part in parts)


def name_of(parts: Sequence[LessonPart]) -> str:
    """The start of the first part, so that a name goes with the words that it was taken from."""
    if not parts:
        return ""
    text = parts[0].file or parts[0].text
    if parts[0].kind in (LessonPart.KIND_QUESTION, LessonPart.KIND_ANSWER):
        heading = _HEADING.match(text)
        text = _MARKS.sub("", heading[1] if heading else _CODE.sub("", text).strip() or text)
    return shortened(text, _NAME_CHARACTERS)


def sections_of(lesson: Lesson) -> list[Section]:
    """The question, quoted, and the answers as they were written. Then the attachments."""
    questions = [part.text for part in lesson.parts if part.kind == LessonPart.KIND_QUESTION]
    quote = "\n".join(f"> {line}" for each in questions if one_line(each) != lesson.name for line in each.split("\n"))
    texts: list[str] = []
    for block in (it for part in lesson.parts if part.kind == LessonPart.KIND_ANSWER for it in _blocks(part.text)):
        if texts and len(texts[-1]) + len(block) <= _SECTION_CHARACTERS:
            texts[-1] += f"\n\n{block}"
        else:
            texts.append(f"{quote}\n\n{block}" if quote and not texts else block)
    said = [Section(lesson.name, lesson.link or lesson.name, text, lesson.link) for text in texts]
    return said + [Section(part.title, part.file, part.text, lesson.link) for part in lesson.parts if part.file]


def _blocks(text: str) -> Iterator[str]:
    start = 0
    for found in _CODE_OR_BREAK.finditer(text):
        if not found["fence"]:
            yield text[start : found.start()]
            start = found.end()
    yield text[start:]
