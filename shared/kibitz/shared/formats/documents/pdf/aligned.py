"""Tables that only the alignment of their text shows."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from kibitz.shared.formats.documents.pdf.blocks import LIST_MARKER, Cell, Table
from kibitz.shared.formats.documents.pdf.page import Page, Span, is_level

# In font sizes, from baseline to baseline.
_LINE_GAP = 1.7
_ROW_GAP = 3.5
_TALLEST_CELL = 25

Row = list[list[Span]]
"""The lines of each cell that has any."""


@dataclass
class _Column:
    left: float
    right: float

    @classmethod
    def around(cls, spans: list[Span]) -> "_Column":
        return cls(min(span.left for span in spans), max(span.right for span in spans))

    def overlaps(self, other: "_Column | Span") -> bool:
        return self.left < other.right and other.left < self.right

    def widen(self, other: "_Column") -> None:
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)


def with_aligned_tables(page: Page, spans: list[Span], body_size: float) -> Iterator[Span | Table]:
    rows = _rows(spans, page)
    start = 0
    while start < len(rows):
        run = rows[start : _table_end(rows, start, body_size)]
        start += len(run)
        own = [span for row in run for cell in row for span in cell]
        cells = _cells(run) if len(run) > 1 and not all(span.is_code for span in own) else []
        if not cells or len(cells[0]) > 2 * max(map(len, run)):
            yield from own
        elif _is_prose(cells):
            yield from (span for column in zip(*cells, strict=True) for cell in column for span in cell.spans)
        else:
            yield Table(page.number, cells, has_header=_has_header_rule(run, page))


def _rows(spans: list[Span], page: Page) -> list[Row]:
    """A cell's lines are written before the next cell, which begins to the right of them and no lower."""
    rows: list[Row] = []
    for span in spans:
        row = rows[-1] if rows else []
        last = row[-1][-1] if row else span
        is_beside = is_level(last, span) or 0 < last.baseline - span.baseline < _TALLEST_CELL * span.size
        if row and is_beside and all(line.right <= span.left for line in row[-1]):
            while len(row) == 1 and len(rows) > 1 and _is_earlier_line(rows[-2], row[0], span):
                row[0].insert(0, rows.pop(-2)[0][0])
            row.append([span])
        elif len(row) > 1 and _is_next_line(row, span) and not _is_ruled_off(last, span, page):
            row[-1].append(span)
        else:
            rows.append([[span]])
    return rows


def _is_earlier_line(above: Row, cell: list[Span], beside: Span) -> bool:
    line, first = above[0][0], cell[0]
    # Cells that are centred in their row reach as far above each other as below.
    is_centred = line.baseline + cell[-1].baseline > 2 * beside.baseline - 1 and not line.text.endswith((":", "."))
    is_close = first.baseline - line.baseline < _LINE_GAP * line.size
    is_low_enough = is_level(line, beside) or line.baseline > beside.baseline or (is_centred and is_close)
    return len(above) == 1 and is_low_enough and line.baseline < first.baseline and line.right <= beside.left


def _is_next_line(row: Row, span: Span) -> bool:
    last = row[-1][-1]
    is_below = 0 < span.baseline - last.baseline < _LINE_GAP * max(span.size, last.size) and _Column.around(
        [last]
    ).overlaps(span)
    # A figure under a figure is in the next row.
    return is_below and span.left > row[-2][0].right and any(map(str.isalpha, last.text))


def _is_ruled_off(above: Span, below: Span, page: Page) -> bool:
    """By a rule that is longer than an underline."""
    return any(
        above.baseline < at < below.middle
        and start < below.left + 1 < end
        and end - start > above.right - above.left + above.size
        for at, start, end in page.across
    )


def _has_header_rule(rows: list[Row], page: Page) -> bool:
    ruled = [_is_ruled_off(above[0][-1], below[0][0], page) for above, below in pairwise(rows[:3])]
    return ruled[0] and not any(ruled[1:])


def _is_table_row(row: Row, body_size: float) -> bool:
    first = row[0][0]
    if len(row) == 1 or any(cell[0].is_field for cell in row):
        return False
    is_labelled_line = len(row) == 2 and (LIST_MARKER.fullmatch(first.text) or first.size > 1.25 * body_size)
    return not is_labelled_line and len(row[0]) < _TALLEST_CELL / 2


def _table_end(rows: list[Row], start: int, body_size: float) -> int:
    end = start + 1
    if not _is_table_row(rows[start], body_size):
        return end
    columns = [_Column.around(cell) for cell in rows[start]]
    for at in range(start + 1, len(rows)):
        first = rows[at][0][0]
        gap = first.baseline - max(cell[-1].baseline for cell in rows[at - 1])
        if not 0 < gap < _ROW_GAP * first.size:
            break
        if _is_table_row(rows[at], body_size):
            end = at + 1
        elif len(rows[at]) > 1 or at > end + 1 or sum(column.overlaps(first) for column in columns) > 1:
            break
        elif first.size > rows[start][0][0].size or first.text.endswith((":", ".")):
            break  # It introduces another table.
    return end


def _cells(rows: list[Row]) -> list[list[Cell]]:
    columns = _columns(rows)
    table = []
    for row in rows:
        cells = [Cell() for _ in columns]
        for spans in row:
            extent = _Column.around(spans)
            cells[next((at for at, column in enumerate(columns) if column.overlaps(extent)), 0)].spans += spans
        table.append(cells)
    # A heading that is aligned otherwise than its values may not overlap them.
    headless = [at for at, cell in enumerate(table[0]) if not cell.spans]
    for at, heading in enumerate(table[0]):
        beside = [other for other in (at - 1, at + 1) if other in headless]
        if heading.spans and beside and not any(cells[at].spans for cells in table[1:]):
            headless.remove(beside[0])
            table[0][beside[0]], table[0][at] = heading, Cell()
    used = [at for at in range(len(columns)) if any(cells[at].spans for cells in table)]
    return [[cells[at] for at in used] for cells in table]


def _columns(rows: list[Row]) -> list[_Column]:
    """The fullest rows come first, so that a cell across two columns does not join them."""
    columns: list[_Column] = []
    for row in sorted(rows, key=len, reverse=True):
        for extent in map(_Column.around, row):
            overlapped = [column for column in columns if column.overlaps(extent)]
            if not overlapped:
                columns.append(extent)
            elif len(overlapped) == 1:
                overlapped[0].widen(extent)
    return sorted(columns, key=lambda column: column.left)


def _is_prose(table: list[list[Cell]]) -> bool:
    """Some programs write columns of text line by line across the page. Sentences then run on from cell to cell."""
    for column in zip(*table, strict=True):
        lines = [cell.spans for cell in column if cell.spans]
        running = [spans for spans in lines if len(spans) == 1 and spans[0].text.count(" ") > 2]
        if len(running) < max(3, 0.7 * len(lines)) or sum(s[0].text[0].islower() for s in running) < len(running) / 3:
            return False
    return True
