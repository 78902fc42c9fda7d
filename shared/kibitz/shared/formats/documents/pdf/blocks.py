"""The blocks that a page's text is put together into."""

import re
from dataclasses import dataclass, field

from kibitz.shared.formats.documents.pdf.page import Span

# Symbol fonts have their bullets in the private use area.
BULLET = re.compile(r"[•◦▪▫■□●○‣⁃∙·➢➤►*o–—\-\ue000-\uf8ff]")
LIST_MARKER = re.compile(rf"{BULLET.pattern}|\(?(?:\d{{1,3}}|[a-z]|[ivx]{{1,5}})[.)]|\d{{1,2}}(?:\.\d{{1,2}})+\.")


@dataclass(eq=False)
class Cell:
    """A merged one stands in every place that it covers."""

    spans: list[Span] = field(default_factory=list)


@dataclass
class Block:
    page: int
    last_page: int = field(init=False)

    def __post_init__(self) -> None:
        self.last_page = self.page


@dataclass
class Table(Block):
    rows: list[list[Cell]]
    has_header: bool = False
    """A rule marks it."""


@dataclass
class Code(Block):
    spans: list[Span]
    lines: list[str]
    left: float
    character_width: float


@dataclass
class Paragraph(Block):
    spans: list[Span]
    """One for each line."""
    marker: str = ""
    """Of a list's item. It is the first word too."""


@dataclass
class Heading(Block):
    level: int
    text: str
