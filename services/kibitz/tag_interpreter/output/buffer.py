"""A queue of a reply's parts, which may be written concurrently and are read in order."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable
from contextlib import aclosing

from kibitz.contracts.stored.v1.message_pb2 import File
from kibitz.contracts.stored.v1.turn_pb2 import Block
from kibitz.contracts.v1.response_pb2 import ReplyPiece
from kibitz.shared.models.markup.parser import Text
from kibitz.tag_interpreter.output.layout import Fragment, Gap


class OutputBuffer:
    def __init__(self) -> None:
        self._queue: asyncio.Queue[Fragment | ReplyPiece | OutputBuffer | Exception | None] = asyncio.Queue()
        self._texts: list[str] = []

    @property
    def own_text(self) -> str:
        return "".join(self._texts)

    def add(self, *parts: Fragment | ReplyPiece) -> None:
        for part in parts:
            self._texts += [part.text] if isinstance(part, Text) else []
            self._queue.put_nowait(part)

    def phrase(self, text: str) -> None:
        self.add(Gap.NONE, Text(text), Gap.NONE)

    def paragraph(self, text: str, *, fenced: bool = False) -> None:
        self.add(Gap.PARAGRAPH, Text(text, fenced), Gap.PARAGRAPH)

    def block(self, tag: str, attributes: dict[str, str], text: str) -> None:
        self.add(ReplyPiece(blocks=[Block(tag=tag, attributes=attributes, text=text)]))

    def report(self, *notices: str, files: Iterable[File] = ()) -> None:
        """The notices are for the owner."""
        self.add(ReplyPiece(notices=notices, files=files))

    def reserve(self) -> "OutputBuffer":
        """A slot for a later `fill`. `read` waits there until the slot has ended."""
        slot = OutputBuffer()
        self._queue.put_nowait(slot)
        return slot

    async def fill(self, write: Callable[["OutputBuffer"], Awaitable[None]]) -> None:
        """Runs `write` and ends the buffer. If it fails, `read` raises the error after the earlier parts."""
        try:
            await write(self)
        except Exception as error:
            self._queue.put_nowait(error)
        self.end()

    def end(self) -> None:
        self._queue.put_nowait(None)

    async def read(self) -> AsyncGenerator[Fragment | ReplyPiece, None]:
        while (part := await self._queue.get()) is not None:
            if isinstance(part, Exception):
                raise part
            if isinstance(part, OutputBuffer):
                async with aclosing(part.read()) as inner:
                    async for each in inner:
                        yield each
            else:
                yield part
