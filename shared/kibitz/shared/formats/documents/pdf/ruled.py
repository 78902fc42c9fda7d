"""Tables whose cells have borders."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise

from kibitz.shared.formats.documents.pdf.blocks import Block, Cell, Table
from kibitz.shared.formats.documents.pdf.drawing import RULE_WIDTH
from kibitz.shared.formats.documents.pdf.page import Page, Rule, Span

_FIGURE = re.compile(r"\W{0,2}\d[\d.,]*\W{0,2}")


class Grid:
    """Rules that touch each other."""

    def __init__(self, across: list[Rule], down: list[Rule]) -> None:
        self._across, self._down = _by_position(across), _by_position(down)
        self.xs, self.ys = _borders(down, across), _borders(across, down)

    def holds(self, span: Span) -> bool:
        return self.xs[0] < span.left + 1 < self.xs[-1] and self.ys[0] < span.middle < self.ys[-1]

    def rows(self, spans: list[Span]) -> list[list[Cell]]:
        """Places with no rule between them are one cell."""
        rows: list[list[Cell]] = []
        for top, bottom in pairwise(self.ys):
            row: list[Cell] = []
            for column, (left, right) in enumerate(pairwise(self.xs)):
                if row and not _is_ruled(self._down[left], (top + bottom) / 2):
                    row.append(row[-1])
                elif rows and not _is_ruled(self._across[top], (left + right) / 2):
                    row.append(rows[-1][column])
                else:
                    row.append(Cell())
            rows.append(row)
        for span in spans:
            rows[bisect(self.ys, span.middle) - 1][bisect(self.xs, span.left + 1) - 1].spans.append(span)
        return rows


def _by_position(rules: list[Rule]) -> dict[float, list[Rule]]:
    positions: dict[float, list[Rule]] = {}
    for rule in rules:
        positions.setdefault(rule.at, []).append(rule)
    return positions


def _borders(rules: list[Rule], crossing: list[Rule]) -> list[float]:
    """A table may have no rules around it."""
    borders = sorted({rule.at for rule in rules})
    start, end = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    return [start] * (borders[0] - start > 2 * RULE_WIDTH) + borders + [end] * (end - borders[-1] > 2 * RULE_WIDTH)


def _is_ruled(rules: list[Rule], level: float) -> bool:
    return any(rule.start < level < rule.end for rule in rules)


def _touch(one: Rule, other: Rule) -> bool:
    return all(a.start - RULE_WIDTH <= b.at <= a.end + RULE_WIDTH for a, b in ((one, other), (other, one)))


def grids_of(page: Page) -> list[Grid]:
    """The narrowest first, since one may stand inside another."""
    grids = []
    left_across, left_down = set(page.across), set(page.down)
    while left_down:
        across: list[Rule] = []
        down = [left_down.pop()]
        for rule in down:  # It grows.
            for crossing in [each for each in left_across if _touch(rule, each)]:
                left_across.remove(crossing)
                across.append(crossing)
                down += (found := [each for each in left_down if _touch(crossing, each)])
                left_down.difference_update(found)
        if across and len((grid := Grid(across, down)).xs) > 2 and len(grid.ys) > 1:
            grids.append(grid)
    return sorted(grids, key=lambda grid: (grid.xs[-1] - grid.xs[0], grid.ys[0], grid.xs[0]))


def with_ruled_tables(page: Page, before: Block | None) -> list[Span | Table]:
    """The page's spans, with each table in the place of its first. `before` ends the page before."""
    tables: dict[Span, Table] = {}
    for grid in grids_of(page):
        rows = grid.rows(spans := [span for span in page.spans if span not in tables and grid.holds(span)])
        # A frame around columns of text has one row, and a chart has few cells with any text.
        filled = len({cell for row in rows for cell in row if cell.spans})
        is_table = filled > 1 and filled >= len(rows) / 2 and (len(rows) > 1 or len(spans) < 4 * filled)
        goes_on = isinstance(before, Table) and len(before.rows[0]) == len(rows[0]) and page.spans[:1] == spans[:1]
        if is_table or (filled and goes_on):
            is_merged = any(not set(above).isdisjoint(below) for above, below in pairwise(rows))
            table = Table(page.number, rows if is_merged else [line for row in rows for line in _unstacked(row)])
            tables |= dict.fromkeys(spans, table)
    return list({id(each): each for each in (tables.get(span, span) for span in page.spans)}.values())


def _unstacked(row: list[Cell]) -> Iterator[list[Cell]]:
    """Figures above each other are rows with no rule between them, as in an invoice."""
    stacks = [cell.spans for cell in row if len(cell.spans) > 1 and all(_FIGURE.fullmatch(s.text) for s in cell.spans)]
    tops = sorted({round(span.baseline - span.size / 2) for spans in stacks for span in spans})
    for top, bottom in pairwise([float("-inf"), *tops[1:], float("inf")]):
        line = [Cell([span for span in cell.spans if top <= span.baseline < bottom]) for cell in row]
        if any(cell.spans for cell in line):
            yield line
