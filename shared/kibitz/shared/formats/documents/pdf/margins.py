"""Running headers, footers and page numbers."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import pairwise

from kibitz.shared.formats.documents.pdf.page import Page, Span

_MARGIN = 0.15
"""Of a page's height."""
_GAP = 1.7
"""In font sizes, between the baselines of a header and the text."""
_MAX_LINES = 3
_NUMBER = re.compile(r"\b\d{1,4}\b")


def remove_running_text(pages: list[Page], body_size: float) -> None:
    """It stands apart in a margin, at one height on several pages, and is the same there or counts the pages."""
    repeats: dict[Hashable, list[tuple[Page, list[Span]]]] = defaultdict(list)
    for page in pages:
        for line in _margin_lines(page):
            if line[0].size < 1.15 * body_size:
                height, text = round(line[0].baseline / 4), " ".join(span.text for span in line)
                offsets = {int(number) - page.number for number in _NUMBER.findall(text)}
                for key in (text, *offsets):
                    repeats[height, key].append((page, line))
    for lines in repeats.values():
        if len(lines) >= max(2, min(3, len(pages) - 1)):
            for page, line in lines:
                page.spans = [span for span in page.spans if span not in line]


def _margin_lines(page: Page) -> Iterator[list[Span]]:
    by_height: dict[int, list[Span]] = defaultdict(list)
    for span in page.spans:
        by_height[round(span.baseline)].append(span)
    lines = [by_height[height] for height in sorted(by_height)]
    margin = _MARGIN * (page.box.bottom - page.box.top)
    for edge, inwards in ((page.box.top, lines), (page.box.bottom, lines[::-1])):
        apart = 0
        for count, (line, following) in enumerate(pairwise(inwards[: _MAX_LINES + 1]), 1):
            if abs(line[0].baseline - edge) > margin:
                break
            if abs(following[0].baseline - line[0].baseline) > _GAP * line[0].size:
                apart = count
                break
        # The first row of a table that goes on from the page before is no header.
        yield from (line for line in inwards[:apart] if not _is_ruled(line[0], page))


def _is_ruled(span: Span, page: Page) -> bool:
    return sum(rule.start < span.middle < rule.end for rule in page.down) > 2
