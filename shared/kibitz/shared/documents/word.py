"""Word documents."""

import io
import re
import zipfile
from collections.abc import Iterator

import docx
from docx.table import Table
from docx.text.paragraph import Paragraph

from kibitz.shared.documents.document import MAX_UNPACKED_BYTES, Document, Outline, table_row
from kibitz.shared.errors import InvalidInputError

# A file names these styles in English, whatever language Word shows.
_HEADING_STYLE = re.compile(r"heading (\d)|title", re.IGNORECASE)


def read_word(name: str, content: bytes) -> Document:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if not any(entry.startswith("word/") for entry in archive.namelist()):
            raise InvalidInputError(f"{name}: this is not Markdown, text, HTML, PDF or docx.")
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InvalidInputError(f"{name}: it unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MiB.")
    file = docx.Document(io.BytesIO(content))
    outline = Outline()
    for block in file.iter_inner_content():
        if isinstance(block, Table):
            for row in _rows(block):
                outline.paragraph(row)
        elif text := _text(block):
            if style := _HEADING_STYLE.fullmatch(block.style.name or "" if block.style else ""):
                outline.heading(int(style[1] or 0), text)
            else:
                outline.paragraph(text)
    return outline.document()


def _text(paragraph: Paragraph) -> str:
    """Unlike `Paragraph.text`, with tracked insertions and the contents of fields."""
    runs = paragraph._p.xpath(".//w:r[not(ancestor::w:del or ancestor::w:moveFrom)]")
    return "".join(run.text for run in runs).strip()


def _rows(table: Table) -> Iterator[str]:
    rows = [[" ".join(map(_text, cell.paragraphs)).strip() for cell in row.cells] for row in table.rows]
    # Word does not say which row is a header. Two columns are more often labels beside values.
    headings = rows.pop(0) if len(rows) > 1 and len(rows[0]) > 2 else []
    return (table_row(headings, cells) for cells in rows)
