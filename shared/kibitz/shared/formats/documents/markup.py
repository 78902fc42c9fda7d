"""HTML, and Markdown by way of HTML."""

import re

from markdown_it import MarkdownIt

from kibitz.shared.formats.documents.document import Document, Outline, check_length, table_row
from kibitz.shared.formats.documents.html_parser import PageParser
from kibitz.shared.formats.documents.visibility import without_hidden

_NOT_CONTENT = {"script", "style", "template", "noscript", "nav", "svg", "select", "iframe"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {"p", "div", "br", "hr", "li", "ul", "ol", "dt", "dd", "pre", "blockquote", "title", "body", "main"}
_BLOCKS |= {"section", "article", "aside", "header", "footer", "figcaption", "caption", "summary", "address"}
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(\w[\w-]*:.*?)\n---[ \t]*\n", re.DOTALL)
_STATED_TITLE = re.compile(r"^title: *(.+)", re.MULTILINE)


def read_html(text: str, stated_title: str = "", *, name: str = "The page") -> Document:
    visible, has_hidden_text = without_hidden(text)
    reader = _Reader(name, stated_title)
    reader.read(visible)
    return reader.finish(has_hidden_text)


def read_markdown(text: str, *, name: str = "The page") -> Document:
    title = None
    if front := _FRONT_MATTER.match(text):
        text, title = text[front.end() :], _STATED_TITLE.search(front[1])
    markdown = MarkdownIt("commonmark").enable("table")
    blocks = markdown.parse(text)
    # Each use of a reference repeats its address.
    attributes = (value for block in blocks for token in block.children or () for value in token.attrs.values())
    check_length(name, sum(len(str(value)) for value in attributes))
    markup = markdown.renderer.render(blocks, markdown.options, {})
    return read_html(markup, title[1].strip("\"' ") if title else "", name=name)


class _Reader(PageParser):
    """Keeps no tree, so that neither depth nor unclosed tags matter."""

    def __init__(self, name: str, title: str) -> None:
        super().__init__()
        self._outline = Outline(name)
        self._title = title
        self._pieces: list[str] = []
        self._block = ""
        self._skipped: list[str] = []
        self._link = ""
        self._cells: list[str] | None = None
        self._row_is_header = False
        self._column_headings: list[str] = []

    def finish(self, has_hidden_text: bool) -> Document:
        self._end_row()
        return self._outline.document(self._title, has_hidden_text)

    def handle_data(self, data: str) -> None:
        if not self._skipped:
            self._pieces.append(data)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _NOT_CONTENT:
            self._skipped.append(tag)
        elif self._skipped:
            return
        elif tag == "a":
            self._link = dict(attrs).get("href") or ""
        elif tag in ("table", "tr"):
            self._end_row()
            self._row_is_header = True
        elif tag in ("td", "th"):
            self._end_cell()
            self._row_is_header &= tag == "th"
        elif tag in _BLOCKS or tag in _HEADINGS:
            self._break(tag)

    def handle_endtag(self, tag: str) -> None:
        if self._skipped:
            if tag in self._skipped[-1:]:
                self._skipped.pop()
        elif tag == "a":
            # "Fill in this form" is no answer without the address.
            if self._link.startswith("http") and self._link not in self._pieces[-1:] and self._block not in _HEADINGS:
                self._pieces.append(f" ({self._link})")
            self._link = ""
        elif tag in ("table", "tr"):
            self._end_row()
            if tag == "table":
                self._column_headings = []
        elif tag in _BLOCKS or tag in _HEADINGS:
            self._break("")

    def _take(self) -> str:
        text, self._pieces = "".join(self._pieces), []
        return text.strip("\n") if self._block == "pre" else " ".join(text.split())

    def _break(self, next_block: str) -> None:
        if self._cells is not None or (next_block == "br" and self._block in _HEADINGS):
            self._pieces.append(" ")
            return
        if text := self._take():
            if self._block == "title":
                self._title = self._title or text
            elif self._block in _HEADINGS:
                self._outline.heading(_HEADINGS[self._block], text)
            else:
                self._outline.paragraph(text)
        self._block = next_block

    def _end_cell(self) -> None:
        if self._cells is None:
            self._break("")
            self._cells = []
        else:
            self._cells.append(self._take())

    def _end_row(self) -> None:
        if self._cells is None:
            self._break("")
            return
        cells, self._cells = [*self._cells, self._take()], None
        if self._row_is_header and not self._column_headings:
            self._column_headings = cells
        elif row := table_row(self._column_headings, cells):
            self._outline.paragraph(row)
