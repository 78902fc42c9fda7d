"""A document as titled sections of Markdown, and the limits on its size."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from kibitz.shared.agents.knowledge import TITLE_SEPARATOR
from kibitz.shared.formats.documents.blocks import escaped, paragraph
from kibitz.shared.platform.errors import InvalidInputError

MAX_BYTES = 64 * 2**20
MAX_UNPACKED_BYTES = 4 * MAX_BYTES
MAX_CHARACTERS = 10_000_000
MAX_PAGES = 3_000


class NoTextError(InvalidInputError):
    """The document is valid, but has no text."""


@dataclass(frozen=True)
class DocumentSection:
    heading: str
    """With the headings above it, or else a page number."""
    blocks: list[str]
    """Markdown, as `blocks.py` writes it."""
    anchor: str = ""


@dataclass(frozen=True)
class Document:
    title: str
    sections: list[DocumentSection]
    has_hidden_text: bool = False
    """Some text was left out, because a reader would not see it."""


class _Heading(NamedTuple):
    level: int
    text: str
    anchor: str


class Outline:
    """Gathers headings and blocks, in reading order, into sections. With no title, a first top heading is the title."""

    def __init__(self, name: str, title: str = "") -> None:
        self._name = name
        self._characters = 0
        self._title = title
        self._headings: list[_Heading] = []
        self._sections: list[DocumentSection] = []
        self._is_new_section = True
        self._is_bare = False

    def heading(self, level: int, text: str, anchor: str = "") -> None:
        if level <= 1 and self._title in ("", text) and not self._headings:
            self._title = text
            return
        while self._headings and self._headings[-1].level >= level:
            self._keep_bare_heading()
            self._headings.pop()
        self._open(level, text, anchor)

    @contextmanager
    def panel(self, label: str, anchor: str = "") -> Iterator[None]:
        """A tab or an answer that folds out. Its headings stay below it, and what follows it does not."""
        depth = len(self._headings)
        self._open(-1, label, anchor)
        yield
        self._keep_bare_heading()
        del self._headings[depth:]
        self._is_new_section = True

    def add(self, blocks: Iterable[str]) -> None:
        for block in blocks:
            if self._is_new_section:
                path = TITLE_SEPARATOR.join(heading.text for heading in self._headings)
                self._sections.append(DocumentSection(path, [], self._anchor))
                self._is_new_section = self._is_bare = False
                self._characters += len(path)
            self._sections[-1].blocks.append(block)
            # Counted as it grows, since sections repeat their headings, and tables their headers.
            self._characters += len(block)
            check_length(self._name, self._characters)

    def document(self, stated_title: str = "", has_hidden_text: bool = False) -> Document:
        self._keep_bare_heading()
        return Document(self._title or stated_title, self._sections, has_hidden_text)

    @property
    def _anchor(self) -> str:
        return self._headings[-1].anchor if self._headings else ""

    def _open(self, level: int, text: str, anchor: str) -> None:
        self._headings.append(_Heading(level, text, anchor or self._anchor))
        self._is_new_section = self._is_bare = True

    def _keep_bare_heading(self) -> None:
        """A heading with nothing under it is a statement: "Closed on Mondays"."""
        if self._is_bare:
            self.add(paragraph(escaped(self._headings[-1].text)))


def check_length(name: str, characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise InvalidInputError(f"{name}: it has more than {MAX_CHARACTERS:,} characters.")
