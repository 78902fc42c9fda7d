"""Writes a PDF's blocks as sections, each cited with its pages."""

from collections.abc import Iterator
from itertools import groupby

from kibitz.shared.formats.documents import blocks as markdown
from kibitz.shared.formats.documents.document import Document, Outline, check_length
from kibitz.shared.formats.documents.pdf.blocks import BULLET, Block, Cell, Code, Heading, Paragraph, Table
from kibitz.shared.formats.documents.pdf.drawing import LINE_END_HYPHEN
from kibitz.shared.formats.documents.pdf.wording import Wording

_PAGES_LEVEL = 9
_MAX_LIST_DEPTH = 8


def document_of(name: str, title: str, blocks: list[Block], wording: Wording) -> Document:
    outline, writer = Outline(name, title), _Writer(name, wording)
    for part in _parts(blocks, has_headings=any(isinstance(block, Heading) for block in blocks)):
        first, last = part[0].page, part[-1].last_page
        if isinstance(part[0], Heading):
            outline.heading(part[0].level + 1, part[0].text, f"page={first}")
        else:
            outline.heading(_PAGES_LEVEL, f"p. {first}" if first == last else f"pp. {first}–{last}", f"page={first}")
            outline.add(writer.write(part))
    return outline.document()


def _parts(blocks: list[Block], has_headings: bool) -> Iterator[list[Block]]:
    """A section stays whole over one page's end. A longer one is cut there, so that its citation is of use."""
    part: list[Block] = []
    for block in blocks:
        is_cut = part and block.page > part[-1].page and block.page > part[0].page + has_headings
        if part and (is_cut or isinstance(block, Heading) or isinstance(part[0], Heading)):
            yield part
            part = []
        part.append(block)
    if part:
        yield part


class _Writer:
    def __init__(self, name: str, wording: Wording) -> None:
        self._name = name
        self._wording = wording
        self._table_characters = 0
        self._header: list[str] = []
        self._previous: Block | None = None

    def write(self, blocks: list[Block]) -> Iterator[str]:
        for is_list, group in groupby(blocks, lambda block: isinstance(block, Paragraph) and bool(block.marker)):
            run = list(group)
            if is_list:
                yield from self._list([block for block in run if isinstance(block, Paragraph)])
                self._previous = None
                continue
            for block in run:
                yield from self._block(block)
                self._previous = block

    def _block(self, block: Block) -> list[str]:
        if isinstance(block, Code):
            return markdown.fenced("\n".join(block.lines).replace(LINE_END_HYPHEN, "-"))
        if isinstance(block, Table):
            return self._table(block)
        assert isinstance(block, Paragraph)
        return markdown.paragraph(markdown.escaped(self._wording.text(block.spans)))

    def _list(self, items: list[Paragraph], depth: int = 0) -> list[str]:
        entries: list[tuple[Paragraph, list[Paragraph]]] = []
        for item in items:
            line, above = item.spans[0], entries[-1][0].spans[0] if entries else item.spans[0]
            if depth < _MAX_LIST_DEPTH and line.size < line.left - above.left < 8 * line.size:
                entries[-1][1].append(item)
            else:
                entries.append((item, []))
        return markdown.listed(self._item(item, self._list(inner, depth + 1)) for item, inner in entries)

    def _item(self, item: Paragraph, inner: list[str]) -> tuple[str, list[str]]:
        """Markdown counts only in figures, so another marker stays in the text."""
        text, is_number = self._wording.text(item.spans), item.marker.rstrip(".)").isdecimal()
        if is_number or BULLET.fullmatch(item.marker):
            text = text.removeprefix(item.marker).strip()
        return f"{item.marker.rstrip('.)')}." if is_number else "-", [
            *markdown.paragraph(markdown.escaped(text)),
            *inner,
        ]

    def _table(self, table: Table) -> list[str]:
        texts = {cell: self._text(cell) for row in table.rows for cell in row}
        self._table_characters += sum(len(texts[cell]) + 1 for row in table.rows for cell in row)
        check_length(self._name, self._table_characters)
        rows = [[texts[cell] for cell in row] for row in table.rows if any(cell.spans for cell in row)]
        before = self._previous
        is_next = isinstance(before, Table) and before.page < table.page <= before.last_page + 1
        if is_next and len(rows[0]) == len(self._header):
            rows = rows[rows[0] == self._header :]  # It goes on from the page before.
        else:
            # Two columns are more often labels beside values.
            is_bold = [all(span.is_bold for cell in row for span in cell.spans) for row in table.rows[:2]]
            has_header = len(rows) > 1 and (table.has_header or len(rows[0]) > 2 or is_bold == [True, False])
            self._header = rows.pop(0) if has_header else [""] * len(rows[0])
        return list(markdown.table(self._header, rows))

    def _text(self, cell: Cell) -> str:
        return markdown.escaped(self._wording.text(cell.spans))
