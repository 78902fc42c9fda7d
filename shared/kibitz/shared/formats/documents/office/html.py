"""anydoc's model of a document, as HTML."""

from html import escape

import anydoc

from kibitz.shared.formats.documents.blocks import numeral, raised
from kibitz.shared.formats.documents.document import check_length
from kibitz.shared.formats.documents.office.model import CODE_MARK, grid_of, tick

_NUMERALS = {"decimal": "1", "lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}


def heading(level: int, text: str) -> str:
    return f"<h{level}>{escape(text)}</h{level}>"


class HtmlWriter:
    def __init__(self, name: str, notes: list[anydoc.Note]) -> None:
        self._name = name
        self._notes = {note.id: note for note in notes}
        self._note_numbers: dict[str, str] = {}
        self._due_notes: list[str] = []
        self._table_characters = 0

    def html(self, blocks: list[anydoc.Block]) -> str:
        """A footnote follows the block that refers to it, so that they are found together."""
        parts = []
        for block in blocks:
            parts.append(self._block(block))
            while self._due_notes:
                key = self._due_notes.pop(0)
                text = self._blocks(self._notes[key].blocks).replace("<p>", f"<p>{self._note_numbers[key]} ", 1)
                parts.append(f"<blockquote>{text}</blockquote>")
        return "".join(parts).replace("</pre><pre>", "\n")

    def _table(self, rows: list[list[str]], header_rows: int) -> str:
        if not rows:
            return ""
        # One cell across the whole of the first row is a title.
        if len(rows) > 1 and len(set(rows[0])) == 1 < len(rows[0]) and len(set(rows[1])) > 1:
            return rows[0][0] + self._table(rows[1:], header_rows)
        cells = ("<th>" if at < header_rows else "<td>" for at in range(len(rows)))
        return f"<table>{''.join(f'<tr>{tag}{tag.join(row)}' for tag, row in zip(cells, rows, strict=True))}</table>"

    def _blocks(self, blocks: list[anydoc.Block]) -> str:
        return "".join(map(self._block, blocks))

    def _block(self, block: anydoc.Block) -> str:
        if (content := block.content) and any(CODE_MARK in (inline.text or "") for inline in content):
            code = "".join("\n" if inline.kind == "line_break" else inline.text or "" for inline in content)
            return f"<pre>{escape(code.replace(CODE_MARK, ''))}</pre>"
        if content is not None:
            tag, text = f"h{block.level}" if block.kind == "heading" else "p", self._inline(content)
            return f"<{tag}>{text}</{tag}>" if text.strip() else ""
        if (items := block.list) is not None:
            return self._list(items)
        if (table := block.table) is not None:
            rows = grid_of(self._name, table, self._blocks)
            self._table_characters += sum(len(cell) for row in rows for cell in row)
            check_length(self._name, self._table_characters)
            if table.kind == "layout":
                return "".join(cell for row in rows for cell in dict.fromkeys(row))
            return self._table(rows, max(table.header_rows, 1) * _has_header(rows))
        if (quoted := block.blocks) is not None:
            return f"<blockquote>{self._blocks(quoted)}</blockquote>"
        return f"<pre>{escape(text.replace(CODE_MARK, ''))}</pre>" if (text := block.text or "") else ""

    def _list(self, source: anydoc.List) -> str:
        items = source.items
        if source.marker == "decimal" and not any(item.marker_label for item in items):
            return f'<ol start="{source.start}">{"".join(f"<li>{self._blocks(each.blocks)}" for each in items)}</ol>'
        entries = []
        for number, item in enumerate(items, source.start):
            label = item.marker_label or _label(source.marker, number)
            entries.append("<li>" + self._blocks(item.blocks).replace("<p>", f"<p>{escape(label)} ", 1))
        return f"<ul>{''.join(entries)}</ul>"

    def _inline(self, inlines: list[anydoc.Inline]) -> str:
        return "".join(map(self._piece, inlines))

    def _piece(self, inline: anydoc.Inline) -> str:
        match inline.kind:
            case "text" | "math":
                return _styled(escape(inline.text or "", quote=False), inline.style)
            case "link":
                text, target = self._inline(inline.content or []), inline.target
                return f'<a href="{escape(target.value)}">{text}</a>' if target and target.kind == "external" else text
            case "note_ref" if (key := inline.note_id or "") in self._notes:
                if key not in self._note_numbers:
                    self._note_numbers[key] = raised(str(len(self._note_numbers) + 1))
                    self._due_notes.append(key)
                return self._note_numbers[key]
            case "checkbox":
                return tick(inline)
            case "line_break":
                return "<br>"
        return escape(inline.alt or "")


def _has_header(rows: list[list[str]]) -> bool:
    """A file seldom says so. Two columns are more often labels beside values."""
    is_bold = [all(cell.startswith("<p><b>") for cell in row) for row in rows[:2]]
    return len(rows) > 1 and (len(rows[0]) > 2 or is_bold == [True, False])


def _styled(text: str, style: anydoc.Style | None) -> str:
    if style is None:
        return text
    if style.strike:
        return ""
    tag = "code" if style.code else "b" if style.bold else "i" if style.italic else ""
    return f"<{tag}>{text}</{tag}>" if tag and text.strip() else text


def _label(marker: str, number: int) -> str:
    return "" if marker == "bullet" else f"{numeral(_NUMERALS[marker], number)}."
