"""The documents that a command was given, as attachments or by URL."""

from functools import partial
from urllib.parse import urlsplit

from kibitz.contracts.v1.state_pb2 import FileRef
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway.commands.command import Invocation
from kibitz.shared.agents.bundle import digest
from kibitz.shared.agents.knowledge import Passage
from kibitz.shared.agents.turns.submission import MAX_FILE_BYTES
from kibitz.shared.formats.documents.passages import naming_the_file, passages_and_warnings
from kibitz.shared.language.markdown import one_line
from kibitz.shared.platform.bus.payer import payer_of
from kibitz.shared.platform.errors import InvalidInputError, NotFoundError, TooLargeError

MAX_AT_ONCE = 10
_DOWNLOAD_SECONDS = 60

ReadDocument = tuple[list[Passage], list[str]]
"""Its passages, and warnings."""


async def given_documents(invocation: Invocation) -> dict[str, ReadDocument]:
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
    # Everyone sees a citation, and the query and the user name may be secrets.
    parts = urlsplit(url)
    source = one_line(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}")
    if fetched.status != 200:
        raise InvalidInputError(f"{source}: the server answered {fetched.status}.")
    if fetched.is_cut:
        raise TooLargeError(f"{source}: it is larger than {MAX_FILE_BYTES // 2**20} MiB.")
    name = f"{source} (query {digest(parts.query.encode())[:6]})" if parts.query else source
    return name, await _read(invocation, source, fetched.content)


async def _read(invocation: Invocation, name: str, content: bytes) -> ReadDocument:
    async with invocation.runtime.workers.long_jobs.worker(payer_of(invocation.user)) as worker:
        return await naming_the_file(name, worker.run(partial(passages_and_warnings, name, content, name)))
