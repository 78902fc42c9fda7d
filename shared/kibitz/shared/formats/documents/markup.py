"""HTML, and Markdown by way of HTML."""

import re
from itertools import pairwise

from markdown_it import MarkdownIt

from kibitz.shared.formats.documents.document import Document, Outline, check_length, table_row
from kibitz.shared.formats.documents.visibility import without_hidden
from kibitz.shared.formats.html_text import HEADING_LEVELS, TextBlock, text_blocks

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(\w[\w-]*:.*?)\n---[ \t]*\n", re.DOTALL)
_STATED_TITLE = re.compile(r"^title: *(.+)", re.MULTILINE)


def read_html(text: str, stated_title: str = "", *, name: str = "The page") -> Document:
    visible, has_hidden_text = without_hidden(text)
    outline = Outline(name)
    column_headings: list[str] = []
    for (tag, written), following in pairwise([*text_blocks(name, visible, with_addresses=True), TextBlock("", [])]):
        texts = [each.strip("\n") if tag == "pre" else " ".join(each.split()) for each in written]
        if tag == "table" or (tag == "th" and len(texts) > len(column_headings)):
            column_headings = texts
            # A header with no row of its width below it, such as a table's title, is text in its own right.
            if texts and not (following.tag in ("tr", "th") and len(following.texts) == len(texts)):
                outline.paragraph(table_row([], texts))
        elif tag == "title":
            stated_title = stated_title or texts[0]
        elif tag in HEADING_LEVELS:
            outline.heading(HEADING_LEVELS[tag], texts[0])
        else:
            outline.paragraph(table_row(column_headings, texts) if tag in ("tr", "th") else texts[0])
    return outline.document(stated_title, has_hidden_text)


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
