"""Word documents. Their XML is walked once, since python-docx searches afresh for every style and merged cell."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml.ns import qn

from kibitz.shared.formats.documents.document import MAX_UNPACKED_BYTES, Document, Outline, check_length, table_row
from kibitz.shared.formats.documents.plain_text import prose
from kibitz.shared.platform.errors import InvalidInputError

# A file names these styles in English, whatever language Word shows.
_HEADING_STYLE = re.compile(r"heading (\d)|title", re.IGNORECASE)
_MAX_COLUMNS = 63  # Word's own.

_PARAGRAPH, _RUN, _TEXT, _TABLE, _ROW, _CELL, _VALUE = map(qn, ("w:p", "w:r", "w:t", "w:tbl", "w:tr", "w:tc", "w:val"))
_CHARACTERS = {qn("w:tab"): "\t", qn("w:ptab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
# A fallback repeats a text box, for old versions of Word.
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_NOT_CONTENT = {_FALLBACK, *map(qn, ("w:moveFrom", "w:pPr", "w:rPr"))}
_DELETED = qn("w:del")


def read_word(name: str, content: bytes) -> Document:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if not any(entry.startswith("word/") for entry in archive.namelist()):
            raise InvalidInputError(f"{name}: this is not Markdown, text, HTML, PDF or docx.")
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InvalidInputError(f"{name}: it unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MiB.")
    file = docx.Document(io.BytesIO(content))
    return _BodyReader(name, _Styles(file.styles.element)).read(file.element.body)


def _property(element: Any, *path: str) -> str | None:
    """The value at the end of the path: empty if it has none, and None if there is no such element."""
    for step in path:
        if (element := next(element.iterchildren(qn(step)), None)) is None:
            return None
    return str(element.get(_VALUE, ""))


def _vanishes(element: Any) -> bool | None:
    """None if the run or style does not say."""
    value = _property(element, "w:rPr", "w:vanish")
    return None if value is None else value not in ("0", "false", "off")


def _left_out(row: Any, side: str) -> list[str]:
    """Empty cells for the columns that a row skips at its start or its end."""
    return [""] * min(int(_property(row, "w:trPr", side) or 0), _MAX_COLUMNS)


class _Styles:
    def __init__(self, root: Any) -> None:
        styles = {style.get(qn("w:styleId")): style for style in root.iterchildren(qn("w:style"))}
        names = {key: _HEADING_STYLE.fullmatch(_property(style, "w:name") or "") for key, style in styles.items()}
        self.heading_levels = {key: int(name[1] or 0) for key, name in names.items() if name}
        heirs: dict[str | None, list[str]] = {}
        for key, style in styles.items():
            if _vanishes(style) is None:
                heirs.setdefault(_property(style, "w:basedOn"), []).append(key)
        hidden = [key for key, style in styles.items() if _vanishes(style)]
        for key in hidden:
            hidden += heirs.pop(key, ())
        self.hidden = set(hidden) - {None}


class _BodyReader:
    def __init__(self, name: str, styles: _Styles) -> None:
        self._name = name
        self._styles = styles
        self._has_hidden_text = False

    def read(self, body: Any) -> Document:
        outline = Outline(self._name)
        for block in self._within(body, _PARAGRAPH, _TABLE):
            if block.tag == _TABLE:
                for row in self._rows(block):
                    outline.add(prose(row))
            elif text := self._text(block, is_hidden=False).strip():
                if (level := self._styles.heading_levels.get(_property(block, "w:pPr", "w:pStyle"))) is None:
                    outline.add(prose(text))
                else:
                    outline.heading(level, text)
        return outline.document(has_hidden_text=self._has_hidden_text)

    def _within(self, parent: Any, *tags: str) -> Iterator[Any]:
        """The outermost elements with these tags, through content controls, links and tracked insertions."""
        opened = [iter(parent)]
        while opened:
            if (element := next(opened[-1], None)) is None:
                opened.pop()
            elif element.tag == _DELETED or (element.tag == _ROW and _property(element, "w:trPr", "w:del") is not None):
                self._has_hidden_text |= len(element) > 0
            elif element.tag in tags:
                yield element
            elif element.tag not in _NOT_CONTENT:
                opened.append(iter(element))

    def _text(self, paragraph: Any, is_hidden: bool) -> str:
        is_hidden |= _property(paragraph, "w:pPr", "w:pStyle") in self._styles.hidden
        pieces: list[str] = []
        for run in self._within(paragraph, _RUN):
            text = "".join(map(self._piece, self._within(run, _TEXT, _PARAGRAPH, *_CHARACTERS)))
            if (vanishes := _vanishes(run)) is None:
                vanishes = is_hidden or _property(run, "w:rPr", "w:rStyle") in self._styles.hidden
            if vanishes:
                self._has_hidden_text |= bool(text.strip())
            else:
                pieces.append(text)
        return "".join(pieces)

    def _piece(self, element: Any) -> str:
        if element.tag == _PARAGRAPH:  # In a text box.
            return f" {self._text(element, is_hidden=False)} "
        return _CHARACTERS.get(element.tag) or element.text or ""

    def _rows(self, table: Any) -> Iterator[str]:
        is_hidden = _property(table, "w:tblPr", "w:tblStyle") in self._styles.hidden
        rows: list[list[str]] = []
        characters = 0
        for row in self._within(table, _ROW):
            cells = _left_out(row, "w:gridBefore")
            for cell in self._within(row, _CELL):
                if _property(cell, "w:tcPr", "w:vMerge") in ("", "continue") and rows and len(cells) < len(rows[-1]):
                    text = rows[-1][len(cells)]
                else:
                    text = " ".join(self._text(each, is_hidden).strip() for each in self._within(cell, _PARAGRAPH))
                span = min(int(_property(cell, "w:tcPr", "w:gridSpan") or 1), _MAX_COLUMNS)
                cells += [text.strip()] * span
                check_length(self._name, characters := characters + (len(text) + 1) * span)
            rows.append(cells + _left_out(row, "w:gridAfter"))
        # Word does not say which row is a header. Two columns are more often labels beside values.
        headings = rows.pop(0) if len(rows) > 1 and len(rows[0]) > 2 else []
        return filter(None, (table_row(headings, cells) for cells in rows))
