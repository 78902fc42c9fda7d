"""Lays a reply out as Markdown, closing the gaps that removed tags leave."""

import re
from dataclasses import dataclass
from enum import IntEnum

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
