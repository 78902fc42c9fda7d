"""The text and the tables of anydoc's model of a document."""

import re
from collections.abc import Callable, Iterable, Iterator

import anydoc

from kibitz.shared.formats.documents.document import check_length

MONOSPACED = re.compile(r"\bmono\b|courier|consol|menlo|monaco|\bcode\b|typewriter", re.IGNORECASE)
CODE_MARK = "\u2064"
"""Put in each line of code before it is converted, since anydoc drops empty paragraphs and tells no fonts."""


def plain_text(block: anydoc.Block) -> str:
    return " ".join("".join(_texts(block.content or ())).replace(CODE_MARK, "").split())


def _texts(inlines: Iterable[anydoc.Inline]) -> Iterator[str]:
    for inline in inlines:
        if not (inline.style and inline.style.strike):
            if inline.kind == "checkbox":
                yield tick(inline)
            yield " " if inline.kind == "line_break" else inline.text or "".join(_texts(inline.content or ()))


def tick(checkbox: anydoc.Inline) -> str:
    return "☒ " if checkbox.checked else "☐ "


def grid_of(name: str, table: anydoc.Table, write: Callable[[list[anydoc.Block]], str]) -> list[list[str]]:
    """A merged cell stands in every place that it covers."""
    rows: list[list[str]] = []
    characters = 0
    for slots in table.grid:
        rows.append(row := [])
        for slot in slots:
            cell = slot.cell
            row.append(write(cell.blocks) if cell else rows[slot.origin_row or 0][slot.origin_col or 0])
        check_length(name, characters := characters + sum(map(len, row)))
    return rows
