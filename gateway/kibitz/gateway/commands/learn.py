"""`/learn` and `/unlearn`. A learned document is part of the agent's version, so every replica has it."""

import asyncio
from collections.abc import Sequence
from functools import partial
from urllib.parse import urlsplit

from kibitz.contracts.v1.state_pb2 import Blob, FileRef
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway.commands.command import ChatCommand, CommandAnswer, Invocation
from kibitz.gateway.publisher import Publisher
from kibitz.shared.agents.agent import Agent, LearnedDocument
from kibitz.shared.agents.bundle import digest
from kibitz.shared.agents.knowledge import Section, pack_sections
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

ReadDocument = tuple[list[Section], list[str]]
"""Its passages, and warnings."""


async def _given_documents(invocation: Invocation) -> dict[str, ReadDocument]:
    """By name."""
    # Discord users put a link in angle brackets to keep it from unfolding.
    urls = [word.strip("<>") for word in invocation.arguments.split()]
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


async def _learn(invocation: Invocation) -> CommandAnswer:
    agent = await invocation.agent()
    added, warnings = [], []
    for name, (passages, own) in (await _given_documents(invocation)).items():
        warnings += [f"- Warning: {plain(warning)}" for warning in own]
        blob = Blob(content=await asyncio.to_thread(pack_sections, passages))
        stored = await invocation.runtime.client(StateClient).put_blob(blob)
        added.append(LearnedDocument(name=name, passages_blob=stored.digest, passages=len(passages)))
    if not added:
        return CommandAnswer(_listing(agent))
    await Publisher(invocation.runtime).revise(agent, lambda old: _with_documents(old, added))
    known = {each.name for each in agent.learned}
    lines = [f"- {_line(each)}" + (", in place of the earlier one" if each.name in known else "") for each in added]
    return CommandAnswer(
        "\n".join([f"`{agent.name}` has learned this, and may quote it to anyone:", *lines, *warnings])
    )


def _with_documents(agent: Agent, added: Sequence[LearnedDocument]) -> Agent:
    documents = list({each.name: each for each in (*agent.learned, *added)}.values())
    if len(documents) > MAX_DOCUMENTS or sum(each.passages for each in documents) > MAX_PASSAGES:
        raise TooLargeError(
            f"An agent can learn {MAX_DOCUMENTS} documents, with {MAX_PASSAGES:,} passages in all. "
            "Make room with /unlearn, or name documents under `knowledge` in its manifest."
        )
    return agent.with_learned(documents)


async def _unlearn(invocation: Invocation) -> CommandAnswer:
    agent, typed = await invocation.agent(), invocation.arguments.strip("<>`")
    by_number = {str(number): each for number, each in enumerate(agent.learned, 1)}
    document = {each.name: each for each in agent.learned}.get(typed) or by_number.get(typed)
    if document is None:
        raise InvalidInputError("Write /unlearn with a name or a number that /learn lists.")
    await Publisher(invocation.runtime).revise(
        agent, lambda old: old.with_learned([each for each in old.learned if each.name != document.name])
    )
    return CommandAnswer(f"`{agent.name}` no longer knows {plain(document.name)}.")


async def _names(invocation: Invocation) -> list[str]:
    return [each.name for each in (await invocation.agent()).learned]


def _listing(agent: Agent) -> str:
    lines = [f"{number}. {_line(each)}" for number, each in enumerate(agent.learned, 1)]
    return "\n".join(lines) or f"`{agent.name}` has learned nothing yet. Give /learn a URL or a file."


def _line(document: LearnedDocument) -> str:
    return f"{plain(document.name)} ({document.passages:,} passage{'' if document.passages == 1 else 's'})"


LEARN = ChatCommand(
    "learn",
    "Teach the agent a document, or list those taught.",
    _learn,
    "[URL | FILE]",
    creator_only=True,
    takes_files=True,
)
UNLEARN = ChatCommand(
    "unlearn", "Take a taught document away.", _unlearn, "NAME | NUMBER", creator_only=True, choices=_names
)
