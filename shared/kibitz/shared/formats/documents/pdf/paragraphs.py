"""Lines as paragraphs, items of lists and code."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median

from kibitz.shared.formats.documents.pdf.aligned import with_aligned_tables
from kibitz.shared.formats.documents.pdf.blocks import BULLET, LIST_MARKER, Block, Cell, Code, Paragraph, Table
from kibitz.shared.formats.documents.pdf.order import Placed, in_reading_order
from kibitz.shared.formats.documents.pdf.page import Page, Span, is_level
from kibitz.shared.formats.documents.pdf.ruled import with_ruled_tables

# In font sizes.
_LINE_GAP = 1.65
_CODE_GAP = 4.5
_NARROWEST_COLUMN = 14
_MAX_INDENT = 200
"""In characters."""
_SENTENCE_ENDS = tuple(".!?:。！？：")


def blocks_of(pages: list[Page], body_size: float) -> list[Block]:
    blocks: list[Block] = []
    for page in pages:
        for block in in_reading_order(list(_page_blocks(page, body_size, blocks[-1] if blocks else None))):
            if not (blocks and _has_joined(blocks[-1], block)):
                blocks.append(block)
    return blocks


def _page_blocks(page: Page, body_size: float, before: Block | None) -> Iterator[Placed]:
    for run in _runs(with_ruled_tables(page, before)):
        for part in [run] if isinstance(run, Table) else _runs(list(with_aligned_tables(page, run, body_size))):
            if isinstance(part, Table):
                yield part
            else:
                yield from _text_blocks(page.number, _lines(part))


def _runs(parts: list[Span | Table]) -> Iterator[list[Span] | Table]:
    for is_table, group in groupby(parts, lambda part: isinstance(part, Table)):
        run = list(group)
        if is_table:
            yield from (part for part in run if isinstance(part, Table))
        else:
            yield [part for part in run if isinstance(part, Span)]


def _lines(spans: list[Span]) -> list[Span]:
    lines: list[list[Span]] = []
    for span in spans:
        if lines and is_level(lines[-1][-1], span) and not lines[-1][-1].is_field:
            lines[-1].append(span)
        else:
            lines.append([span])
    joined = [Span([word for span in line for word in span.words]) for line in lines]
    for whole, line in zip(joined, lines, strict=True):
        whole.is_field = line[-1].is_field
    return joined


def _text_blocks(page: int, lines: list[Span]) -> Iterator[Placed]:
    code: list[Span] = []
    for run in _close_lines(lines):
        margin = max(line.right for line in run)
        paragraph = None
        for line in run:
            # A sentence's last line may hold only a command's name.
            if paragraph and _continues(paragraph, line, margin):
                paragraph.spans.append(line)
                continue
            if paragraph:
                yield paragraph
            if code and not (line.is_code and 0 < line.baseline - code[-1].baseline < _CODE_GAP * line.size):
                yield _code(page, code)
                code = []
            if line.is_code:
                code.append(line)
            paragraph = None if line.is_code else Paragraph(page, [line], _marker(line))
        if paragraph:
            yield paragraph
    if code:
        yield _code(page, code)


def _close_lines(lines: list[Span]) -> Iterator[list[Span]]:
    run: list[Span] = []
    for line in lines:
        if run and not 0 < line.baseline - run[-1].baseline < _LINE_GAP * max(line.size, run[-1].size):
            yield run
            run = []
        run.append(line)
    if run:
        yield run


def _marker(line: Span) -> str:
    if len(line.words) == 1 or not line.words[1].follows_space:
        return ""
    first, second = line.words[:2]
    is_set_apart = first.text.isdecimal() and len(first.text) < 3 and second.left - first.right > 0.8 * second.size
    return first.text if is_set_apart or LIST_MARKER.fullmatch(first.text) else ""


def _continues(paragraph: Paragraph, line: Span, margin: float) -> bool:
    """A line was wrapped if the next word would not have fitted on it."""
    last, first = paragraph.spans[-1], line.words[0]
    is_finished = last.text.endswith(_SENTENCE_ENDS)
    if last.is_field or line.is_field or (line.is_code and is_finished):
        return False
    if abs(last.size - line.size) > 0.06 * line.size and not (line.is_code or last.is_code):
        return False
    if last.is_bold and not line.is_bold and len(paragraph.spans) == 1 and not line.text[0].islower():
        return False
    if marker := _marker(line):
        is_in_line = line.left > paragraph.spans[0].left + 1 if paragraph.marker else abs(line.left - last.left) < 1
        if is_finished or not is_in_line or (BULLET.fullmatch(marker) and marker not in "o–—") or paragraph.marker:
            return False
    is_full = last.right + line.size + first.right - first.left > margin
    if margin - last.left > _NARROWEST_COLUMN * last.size:
        return is_full
    return is_full and not is_finished and last.text.count(" ") > 1 and line.text[0].islower() and not line.is_code


def _code(page: int, lines: list[Span]) -> Code:
    """Spaces and empty lines are told from positions, since they are seldom drawn."""
    width = median((word.right - word.left) / len(word.text) for line in lines for word in line.words) or 1
    left = min(line.left for line in lines)
    steps = [below.baseline - above.baseline for above, below in pairwise(lines)]
    texts: list[str] = []
    for line, step in zip(lines, [0, *steps], strict=True):
        if step > 1.7 * min([*steps, _LINE_GAP * line.size]):
            texts.append("")
        text, edge = "", left
        for word in line.words:
            spaces = min(round((word.left - edge) / width), _MAX_INDENT)
            text += " " * max(spaces, bool(text) and word.follows_space) + word.text
            edge = word.right
        texts.append(text)
    return Code(page, lines, texts, left, width)


def _has_joined(last: Block, block: Block) -> bool:
    """Joins what the end of a page or a column cut in two."""
    if isinstance(last, Code) and isinstance(block, Code) and last.last_page < block.page:
        shift = max(-_MAX_INDENT, min(round((block.left - last.left) / last.character_width), _MAX_INDENT))
        if shift < 0:
            last.lines, last.left = [" " * -shift + line for line in last.lines], block.left
        last.lines += [" " * shift + line for line in block.lines]
    elif isinstance(last, Paragraph) and isinstance(block, Paragraph) and _runs_on(last, block):
        last.spans += block.spans
    elif isinstance(last, Table) and isinstance(block, Table) and last.last_page + 1 == block.page:
        return _has_joined_row(last, block)
    else:
        return False
    last.last_page = block.page
    return True


def _has_joined_row(last: Table, table: Table) -> bool:
    """Moves the rest of a row that was cut to its start. Whether the table had nothing else but its header."""
    texts = [[[span.text for span in cell.spans] for cell in each.rows[0]] for each in (last, table)]
    at = int(texts[0] == texts[1])
    if at == len(table.rows) or not _is_rest_of(last.rows[-1], table.rows[at]):
        return False
    for below, above in dict(zip(table.rows.pop(at), last.rows[-1], strict=True)).items():
        above.spans += below.spans
    last.last_page = table.page
    return len(table.rows) == at


def _is_rest_of(start: list[Cell], row: list[Cell]) -> bool:
    """It has no label of its own, and only text that was being wrapped."""
    if len(start) != len(row) or row[0].spans:
        return False
    pairs = [(above.spans, below.spans) for above, below in zip(start, row, strict=True) if below.spans]
    return all(
        len(above) > 1 or (above and " " in above[0].text and below[0].text[0].islower()) for above, below in pairs
    )


def _runs_on(last: Paragraph, block: Paragraph) -> bool:
    end, start = last.spans[-1], block.spans[0]
    is_cut = last.last_page < block.page or not 0 <= start.baseline - end.baseline < _LINE_GAP * start.size
    is_alike = abs(end.size - start.size) < 0.1 * start.size and not (block.marker or end.is_field)
    is_long = end.right - end.left > _NARROWEST_COLUMN * end.size
    return is_cut and is_alike and is_long and start.text[0].islower() and not end.text.endswith(_SENTENCE_ENDS)
