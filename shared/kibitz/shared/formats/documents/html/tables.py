"""A table as a grid, in which a merged cell stands in every row and column that it covers."""

from collections.abc import Iterator

from kibitz.shared.formats.documents.html.tree import Element
from kibitz.shared.platform.errors import InvalidInputError

MAX_CELLS = 2_000_000
"""Of one document, with the places that merged cells cover."""
_MAX_SPAN = 1_000  # A browser's own.
_EMPTY = Element("td")

Row = list[Element]


class Grids:
    def __init__(self, name: str) -> None:
        self._name = name
        self._cells = 0

    def read(self, table: Element) -> tuple[list[Row], list[Row]]:
        """The rows of the header, and the others."""
        head: list[Row] = []
        body: list[Row] = []
        for tag, rows in _row_groups(table):
            for row in self._filled(rows):
                values = (cell.characters or icon_name(cell) for cell in set(row) if cell.tag != "th")
                is_header = tag == "thead" or not any(values)
                if any(cell.children for cell in row):
                    (head if is_header and not body else body).append(row)
        return head, body

    def _filled(self, rows: list[Element]) -> Iterator[Row]:
        above: dict[int, tuple[Element, int]] = {}
        for number, row in enumerate(rows):
            above = {column: held for column, held in above.items() if held[1] > number}
            places = {column: cell for column, (cell, _) in above.items()}
            self._count(len(places))
            column = 0
            for cell in _cells(row):
                while column in places:
                    column += 1
                end = number + (whole_number(cell.get("rowspan"), 1) or len(rows))
                width = min(max(whole_number(cell.get("colspan"), 1), 1), _MAX_SPAN)
                self._count(width)
                for place in range(column, column + width):
                    places[place], above[place] = cell, (cell, end)
            filled = [places.get(place, _EMPTY) for place in range(max(places, default=-1) + 1)]
            self._count(len(filled) - len(places))
            yield filled

    def _count(self, cells: int) -> None:
        self._cells += cells
        if self._cells > MAX_CELLS:
            raise InvalidInputError(f"{self._name}: its tables have more than {MAX_CELLS:,} cells.")


def icon_name(cell: Element) -> str:
    """A table that compares plans says yes and no with icons."""
    names = (each.get("alt") or each.get("aria-label") or each.get("title") for each in cell.descendants())
    return " ".join(next(filter(None, names), "").split())


def whole_number(text: str, default: int) -> int:
    return int(text) if (text := text.strip()).isdecimal() and len(text) < 10 else default


def strays(table: Element) -> Iterator[Element | str]:
    """What stands in a table but in no cell, such as its caption."""
    for child in table.children:
        if isinstance(child, Element) and (child.tag == "tr" or _holds_cells(child)):
            yield from strays(child)
        elif isinstance(child, str) or child.tag not in ("td", "th"):
            yield child


def _holds_cells(element: Element) -> bool:
    return element.tag not in ("table", "td", "th") and not element.inner_tags.isdisjoint(("td", "th"))


def _cells(row: Element) -> Iterator[Element]:
    for child in row.elements:
        if child.tag in ("td", "th"):
            yield child
        elif _holds_cells(child):
            yield from _cells(child)


def _row_groups(parent: Element) -> Iterator[tuple[str, list[Element]]]:
    rows: list[Element] = []
    loose = None
    for child in parent.elements:
        if child.tag == "tr":
            rows.append(child)
            loose = None
        elif child.tag in ("td", "th"):
            if loose is None:
                rows.append(loose := Element("tr"))
            loose.children.append(child)
        elif _holds_cells(child):
            yield parent.tag, rows
            yield from _row_groups(child)
            rows, loose = [], None
    yield parent.tag, rows
