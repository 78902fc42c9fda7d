"""Headings: those that the bookmarks name, or else the lines that are set larger or bolder than the text."""

import re
from collections import defaultdict
from typing import NamedTuple

from kibitz.shared.formats.documents.pdf.blocks import BULLET, Block, Heading, Paragraph
from kibitz.shared.formats.documents.pdf.wording import Wording

_MAX_CHARACTERS = 150
_DEEPEST = 6


class Bookmark(NamedTuple):
    page: int
    level: int
    title: str
    top: float | None


def title_of(blocks: list[Block], body_size: float, wording: Wording) -> str:
    """The first text, if it is the largest and begins no chapter. The title that a PDF states is often a template's."""
    paragraphs = [block for block in blocks if isinstance(block, Paragraph)]
    if not paragraphs or (first := paragraphs[0]) is not blocks[0] or not _is_heading(first, body_size):
        return ""
    size, others = first.spans[0].size, [each.spans[0].size for each in paragraphs[1:]]
    is_title = size > 1.15 * body_size and (size > max(others, default=size) or size in others[:1])
    return wording.text(first.spans) if is_title else ""


def with_bookmarks(blocks: list[Block], bookmarks: list[Bookmark], wording: Wording) -> list[Block]:
    on_page: dict[int, list[Block]] = defaultdict(list)
    for block in blocks:
        on_page[block.page].append(block)
    for mark in bookmarks:
        own, wanted = on_page[mark.page], _letters(mark.title)
        heading = Heading(mark.page, min(mark.level, _DEEPEST), mark.title)
        below = [
            (at, block)
            for at, block in enumerate(own)
            if isinstance(block, Paragraph) and (mark.top is None or block.spans[-1].baseline > mark.top - 3)
        ]
        for at, block in below:
            # A bookmark often leaves out the heading's number.
            if wanted and _letters(text := wording.text(block.spans)) == wanted:
                heading.text, own[at] = max(text, mark.title, key=len), heading
                break
        else:
            after_headings = max((at + 1 for at, each in enumerate(own) if isinstance(each, Heading)), default=0)
            is_at_top = mark.top is None or len(below) == sum(isinstance(each, Paragraph) for each in own)
            own.insert(after_headings if is_at_top else below[0][0] if below else len(own), heading)
    return [block for page in sorted(on_page) for block in on_page[page]]


def _letters(text: str) -> str:
    return re.sub(r"^[\d.\s]+(?=\D)|[\W_]", "", text).casefold()


def with_headings_by_type(blocks: list[Block], body_size: float, wording: Wording) -> list[Block]:
    found = {
        at: (block, round(block.spans[0].size))
        for at, block in enumerate(blocks)
        if isinstance(block, Paragraph) and _is_heading(block, body_size)
    }
    sizes = sorted({size for _, size in found.values()}, reverse=True)
    headings = {
        at: Heading(block.page, min(sizes.index(size) + 1, _DEEPEST), wording.text(block.spans))
        for at, (block, size) in found.items()
    }
    return [headings.get(at, block) for at, block in enumerate(blocks)]


def _is_heading(paragraph: Paragraph, body_size: float) -> bool:
    first, text = paragraph.spans[0], " ".join(line.text for line in paragraph.spans)
    if len(text) > _MAX_CHARACTERS or first.is_field or BULLET.fullmatch(paragraph.marker):
        return False
    if sum(map(str.isalpha, text)) < 2 or text.endswith((".", ",", ";", ":")) or text[0].islower():
        return False
    is_bold_line = len(paragraph.spans) == 1 and first.is_bold and first.size >= body_size
    return first.size > 1.15 * body_size or is_bold_line
