"""`/learn` and `/unlearn`. A document becomes part of the agent's version. People's words become lessons."""

import asyncio
import re
from collections.abc import Sequence
from functools import partial
from urllib.parse import urlsplit

from kibitz.contracts.stored.v1.lesson_pb2 import LessonPart
from kibitz.contracts.v1.lessons_pb2 import Lesson
from kibitz.contracts.v1.state_pb2 import Blob, FileRef, SubmitRequest
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway.commands.command import ChatCommand, CommandAnswer, Invocation, Teaching
from kibitz.gateway.lessons import known_lessons, lesson_id, teach, unlearn
from kibitz.gateway.publisher import Publisher
from kibitz.shared.agents.agent import Agent, LearnedDocument
from kibitz.shared.agents.bundle import digest
from kibitz.shared.agents.knowledge import Section, pack_sections
from kibitz.shared.agents.lessons import TYPED, has_answer
from kibitz.shared.agents.turns.submission import MAX_FILE_BYTES
from kibitz.shared.formats.documents.sections import naming_the_file, read_sections
from kibitz.shared.language.markdown import one_line, plain
from kibitz.shared.platform.bus.payer import payer_of
from kibitz.shared.platform.errors import InvalidInputError, NotFoundError, TooLargeError
from kibitz.shared.web.urls import shown

MAX_DOCUMENTS = 200
MAX_PASSAGES = 50_000

MAX_AT_ONCE = 10
_DOWNLOAD_SECONDS = 60
# The first line keeps its indentation if it starts on a line of its own.
_TYPED = re.compile(r"\s*/learn(?:\s*\n|\s+)(.+)", re.DOTALL | re.IGNORECASE)
_ADDRESS = re.compile(r"<?\w+://\S*|(?=[!-~]*[/\\.]\w)[!-~]+")

ReadDocument = tuple[list[Section], list[str]]
"""Its passages, and warnings."""


async def _given_documents(invocation: Invocation) -> dict[str, ReadDocument]:
    """By name."""
    # Discord users put a link in angle brackets to keep it from unfolding.
    typed = "" if typed_text(invocation.request.message.text) else invocation.arguments
    urls = [word.strip("<>") for word in typed.split()]
    files = invocation.request.options.attachments
    if len(urls) + len(files) > MAX_AT_ONCE:
        raise TooLargeError(f"Give at most {MAX_AT_ONCE} URLs and files at a time.")
    found = [await _downloaded(invocation, url) for url in urls] + [
        await _attached(invocation, file.id) for file in files
    ]
    documents = dict(found)
    if len(documents) < len(found):
        raise InvalidInputError("Two of those have the same name. Rename one, or leave it out.")
    return documents


async def _attached(invocation: Invocation, file_id: str) -> tuple[str, ReadDocument]:
    stored = await invocation.runtime.client(StateClient).get_file(FileRef(id=file_id))
    if stored.user != invocation.user:
        raise NotFoundError("You have uploaded no such file.")
    name = one_line(stored.file.name)
    return name, await _read(invocation, name, stored.content)


async def _downloaded(invocation: Invocation, url: str) -> tuple[str, ReadDocument]:
    from kibitz.shared.web.fetch import FetchError, fetch  # Slow to import.

    try:
        fetched = await fetch(url, max_bytes=MAX_FILE_BYTES, seconds=_DOWNLOAD_SECONDS)
    except FetchError as error:
        raise InvalidInputError(str(error)) from None
    source, query = one_line(shown(url)), urlsplit(url).query
    if fetched.status != 200:
        raise InvalidInputError(f"{source}: the server answered {fetched.status}.")
    if fetched.is_cut:
        raise TooLargeError(f"{source}: it is larger than {MAX_FILE_BYTES // 2**20} MiB.")
    name = f"{source} (query {digest(query.encode())[:6]})" if query else source
    return name, await _read(invocation, source, fetched.content)


async def _read(invocation: Invocation, name: str, content: bytes) -> ReadDocument:
    async with invocation.runtime.workers.long_jobs.worker(payer_of(invocation.user)) as worker:
        return await naming_the_file(name, worker.run(partial(read_sections, name, content, name)))


def typed_text(message: str) -> str:
    """What follows `/learn`, as it was typed. Empty if that is only addresses, mistyped ones too."""
    typed = _TYPED.fullmatch(message.rstrip())
    return typed[1] if typed and not all(map(_ADDRESS.fullmatch, typed[1].split())) else ""


def typed_part(request: SubmitRequest, text: str) -> LessonPart:
    said = request.message
    return LessonPart(kind=LessonPart.KIND_ANSWER, user=said.user, message_id=said.id, text=text)


async def _given_lesson(invocation: Invocation, agent: Agent) -> tuple[Lesson | None, list[str]]:
    """With warnings. An attachment that is no document, such as a screenshot, is left out."""
    request, teaching = invocation.request, invocation.teaching
    if teaching is None:
        if not (text := typed_text(request.message.text)):
            return None, []
        teaching = Teaching(
            Lesson(room=request.room, origin=TYPED, parts=[typed_part(request, text)]), request.message.id
        )
    lesson, warnings = teaching.lesson, []
    lesson.agent, lesson.id = agent.name, lesson_id(agent.name, lesson.room, teaching.subject)
    for name, content in teaching.files:
        try:
            sections, own = await _read(invocation, one_line(name), content)
        except InvalidInputError as error:
            sections, own = [], [f"{error} It is left out."]
        warnings += own
        for section in sections:
            part = lesson.parts.add(text=section.text, title=section.title, file=one_line(name))
            part.MergeFrom(teaching.attached_to or LessonPart())
    if not has_answer(lesson.parts):
        raise InvalidInputError(" ".join(["There is no answer in that to learn.", *map(plain, warnings)]))
    return lesson, warnings


async def _learn(invocation: Invocation) -> CommandAnswer:
    agent = await invocation.agent()
    lesson, warnings = await _given_lesson(invocation, agent)
    added, lines = [], []
    for name, (passages, own) in (await _given_documents(invocation)).items():
        warnings += own
        blob = Blob(content=await asyncio.to_thread(pack_sections, passages))
        stored = await invocation.runtime.client(StateClient).put_blob(blob)
        added.append(LearnedDocument(name=name, passages_blob=stored.digest, passages=len(passages)))
    if not (added or lesson):
        return CommandAnswer(await _listing(invocation))
    _with_documents(agent, added)  # A refusal must come before the lesson is stored.
    publisher = Publisher(invocation.runtime)
    if lesson:
        if not (lesson := await teach(invocation.runtime, lesson)).is_known:
            raise InvalidInputError("Its author has had that erased here, so I do not learn it.")
        await publisher.prepare(await invocation.runtime.agents.current(agent.name))
        lines.append(f"- {_line(lesson)}")
    if added:
        await publisher.revise(agent, lambda old: _with_documents(old, added))
    known = {each.name for each in agent.learned}
    lines += [f"- {_line(each)}" + (", in place of the earlier one" if each.name in known else "") for each in added]
    lines += [f"- Warning: {plain(warning)}" for warning in warnings]
    return CommandAnswer("\n".join([f"`{agent.name}` has learned this, and may quote it to anyone:", *lines]))


def _with_documents(agent: Agent, added: Sequence[LearnedDocument]) -> Agent:
    documents = list({each.name: each for each in (*agent.learned, *added)}.values())
    if len(documents) > MAX_DOCUMENTS or sum(each.passages for each in documents) > MAX_PASSAGES:
        raise TooLargeError(
            f"An agent can learn {MAX_DOCUMENTS} documents, with {MAX_PASSAGES:,} passages in all. "
            "Make room with /unlearn, or name documents under `knowledge` in its manifest."
        )
    return agent.with_learned(documents, agent.has_lessons)


async def _unlearn(invocation: Invocation) -> CommandAnswer:
    agent, typed, learned = await invocation.agent(), invocation.arguments.strip("<>`"), await _learned(invocation)
    named = [each for each in learned if typed and typed in (each.name.strip("<>`"), getattr(each, "link", ""))]
    found = named or [each for number, each in enumerate(learned, 1) if str(number) == typed]
    if len(found) != 1:
        problem = "Several have that name. " if found else ""
        raise InvalidInputError(
            f"{problem}Write /unlearn with a {'' if found else 'name or a '}number that /learn lists."
        )
    (gone,) = found
    if isinstance(gone, Lesson):
        await unlearn(invocation.runtime, gone)
    else:
        await Publisher(invocation.runtime).revise(
            agent, lambda old: old.with_learned([it for it in old.learned if it.name != gone.name], old.has_lessons)
        )
    return CommandAnswer(f"`{agent.name}` no longer knows {plain(gone.name).removesuffix('.')}.")


async def _learned(invocation: Invocation) -> list[LearnedDocument | Lesson]:
    agent = await invocation.agent()
    return [*agent.learned, *await known_lessons(invocation.runtime, agent.name)]


async def _names(invocation: Invocation) -> list[str]:
    return list(dict.fromkeys(each.name for each in await _learned(invocation)))


async def _listing(invocation: Invocation) -> str:
    lines = [f"{number}. {_line(each)}" for number, each in enumerate(await _learned(invocation), 1)]
    name = (await invocation.agent()).name
    return "\n".join(lines) or f"`{name}` has learned nothing yet. Give /learn some text, a URL or a file."


def _line(learned: LearnedDocument | Lesson) -> str:
    if isinstance(learned, Lesson):
        return f"{plain(learned.name)} ({f'<{learned.link}>' if learned.link else 'text'})"
    return f"{plain(learned.name)} ({learned.passages:,} passage{'' if learned.passages == 1 else 's'})"


LEARN = ChatCommand(
    "learn",
    "Teach the agent some text or a document, or list what it was taught.",
    _learn,
    "[TEXT | URL | FILE]",
    creator_only=True,
    takes_files=True,
)
UNLEARN = ChatCommand(
    "unlearn", "Take away something that was taught.", _unlearn, "NAME | NUMBER", creator_only=True, choices=_names
)
