"""A document as titled sections of paragraphs, and the limits on its size."""

from dataclasses import dataclass

from kibitz.shared.platform.errors import InvalidInputError

MAX_BYTES = 64 * 2**20
MAX_UNPACKED_BYTES = 4 * MAX_BYTES
MAX_CHARACTERS = 10_000_000
MAX_PAGES = 3_000


class NoTextError(InvalidInputError):
    """The document is valid, but has no text."""


@dataclass(frozen=True)
class Chapter:
    heading: str
    """With the headings above it, or else a page number."""
    paragraphs: list[str]


@dataclass(frozen=True)
class Document:
    title: str
    sections: list[Chapter]
    has_hidden_text: bool = False
    """Some text was left out, because a reader would not see it."""


class Outline:
    """Gathers headings and paragraphs, in reading order, into sections."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._characters = 0
        self._title = ""
        self._headings: dict[int, str] = {}
        self._sections: list[Chapter] = []
        self._is_new_section = True

    def heading(self, level: int, text: str) -> None:
        if level <= 1 and not (self._title or self._sections or self._headings):
            self._title = text
            return
        if any(open_level >= level for open_level in self._headings):
            self._keep_bare_heading()
        self._headings = {above: heading for above, heading in self._headings.items() if above < level} | {level: text}
        self._is_new_section = True

    def paragraph(self, text: str) -> None:
        if self._is_new_section:
            self._sections.append(Chapter(" > ".join(self._headings.values()), []))
            self._is_new_section = False
            self._characters += len(self._sections[-1].heading)
        self._sections[-1].paragraphs.append(text)
        # Counted as it grows, since every row and section repeats its headings.
        self._characters += len(text)
        check_length(self._name, self._characters)

    def document(self, stated_title: str = "", has_hidden_text: bool = False) -> Document:
        self._keep_bare_heading()
        return Document(self._title or stated_title, self._sections, has_hidden_text)

    def _keep_bare_heading(self) -> None:
        """A heading with nothing under it is a statement: "Closed on Mondays"."""
        if self._is_new_section and self._headings:
            self.paragraph(self._headings[max(self._headings)])


def check_length(name: str, characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise InvalidInputError(f"{name}: it has more than {MAX_CHARACTERS:,} characters.")


def table_row(headings: list[str], cells: list[str]) -> str:
    """Each cell with its heading, because a passage may hold this row and not the first."""
    labels = headings if len(headings) == len(cells) else [""] * len(cells)
    return "; ".join(f"{label}: {cell}" if label else cell for label, cell in zip(labels, cells, strict=True) if cell)
