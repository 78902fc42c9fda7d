"""A reply's output: its parts are queued as they are written, and laid out as Markdown."""

import asyncio
import re
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable
from contextlib import aclosing
from dataclasses import dataclass
from enum import IntEnum

from kibitz.contracts.stored.v1.message_pb2 import File
from kibitz.contracts.stored.v1.turn_pb2 import Block
from kibitz.contracts.v1.response_pb2 import ReplyPiece
from kibitz.shared.models.markup.parser import Text

# Dropping a tag can join the halves of another, as in `<ll<llmi:x>mi:code>`.
_JOINED_TAG = re.compile(r"(?<=<llmi):|(?<=</llmi):", re.IGNORECASE)
_TAIL_CHARACTERS = len("</llmi")
_FENCES = ("```", "~~~")


class Gap(IntEnum):
    """The least space between two texts. The blank space on either side of it counts once."""

    NONE = 0
    WORD = 1
    LINE = 2
    PARAGRAPH = 3

    @classmethod
    def of(cls, blank: str) -> "Gap":
        return cls(min(1 + blank.count("\n"), cls.PARAGRAPH) if blank else cls.NONE)


_SPACE = {Gap.NONE: "", Gap.WORD: " ", Gap.LINE: "\n", Gap.PARAGRAPH: "\n\n"}


@dataclass(frozen=True, slots=True)
class Callout:
    heading: str
    """Empty at the callout's end."""


Fragment = Text | Gap | Callout


class MarkdownLayout:
    """Closes the gaps that removed tags leave."""

    def __init__(self) -> None:
        self._blank = ""
        self._gap: Gap | None = None
        self._heading = ""
        self._quoting = False
        self._tail = ""

    def add(self, fragment: Fragment) -> str:
        """Gives what can be shown now."""
        if isinstance(fragment, Text):
            return self._write(fragment)
        if isinstance(fragment, Callout):
            self._heading, self._quoting, fragment = fragment.heading, False, Gap.PARAGRAPH
        self._gap = max(self._gap or Gap.NONE, fragment, Gap.of(self._blank))
        # A fence inside a list keeps its indentation.
        self._blank = self._blank if fragment is Gap.LINE else ""
        return ""

    def _write(self, fragment: Text) -> str:
        words = fragment.text.strip()
        if not words:
            self._blank += fragment.text
            return ""
        if self._gap is not None and (self._tail.endswith(_FENCES) or words.startswith(_FENCES)):
            # A fence that shares its line neither opens nor closes a block.
            self._gap = max(self._gap, Gap.LINE)
        before, _, after = fragment.text.partition(words)
        space, self._blank, self._gap = self._space(self._blank + before), after, None
        if self._heading:
            shown = space.rstrip(" \t") + _quoted(f"> **{self._heading}**\n{words}")
            self._heading, self._quoting = "", True
        else:
            shown = _quoted(space + words) if self._quoting else space + words
        if not fragment.fenced:
            shown = _JOINED_TAG.sub(" ", self._tail + shown)[len(self._tail) :]
        self._tail = (self._tail + shown)[-_TAIL_CHARACTERS:]
        return shown

    def _space(self, blank: str) -> str:
        if not self._tail:
            return ""
        if self._gap is None:
            return blank
        _, newline, indentation = blank.rpartition("\n")
        return _SPACE[max(self._gap, Gap.of(blank))] + (indentation if newline else "")


def _quoted(text: str) -> str:
    return text.replace("\n", "\n> ")


class OutputBuffer:
    """A queue of a reply's parts, which may be written concurrently and are read in order."""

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
