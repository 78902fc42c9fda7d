"""Markdown as HTML, with the title from its front matter."""

import re

from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin

from kibitz.shared.formats.documents.document import check_length

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(\w[\w-]*:.*?)\n---[ \t]*\n", re.DOTALL)
_STATED_TITLE = re.compile(r"^title: *(.+)", re.MULTILINE)


def render_markdown(name: str, text: str) -> tuple[str, str]:
    title = None
    if front := _FRONT_MATTER.match(text):
        text, title = text[front.end() :], _STATED_TITLE.search(front[1])
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(anchors_plugin, max_level=6)
    blocks = markdown.parse(text)
    # Each use of a reference repeats its address.
    attributes = (value for block in blocks for token in block.children or () for value in token.attrs.values())
    check_length(name, sum(len(str(value)) for value in attributes))
    return markdown.renderer.render(blocks, markdown.options, {}), title[1].strip("\"' ") if title else ""
