"""Parses HTML within a limit, and reads a catalog's cell as plain text, block by block."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from lxml import etree

from kibitz.shared.platform.errors import InvalidInputError

MAX_TOTAL_DEPTH = 500_000_000
"""The depths of all tags, added up. The parser searches every open element for a stray tag, so this bounds its time."""
HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
NOT_CONTENT = {"script", "style", "template", "noscript", "nav", "svg", "select", "iframe"}
NOT_CONTENT |= {"datalist", "noembed", "rp", "annotation"}  # No browser shows these.

BLOCK_TAGS = {"p", "div", "br", "hr", "li", "ul", "ol", "dl", "dt", "dd", "pre", "blockquote", "title", "body", "main"}
BLOCK_TAGS |= {
    "section",
    "article",
    "aside",
    "header",
    "footer",
    "figure",
    "figcaption",
    "caption",
    "summary",
    "address",
}
BLOCK_TAGS |= set(HEADING_LEVELS)
# A browser breaks the line at these even if nothing is open, and lxml skips them.
_BREAKING_END_TAG = re.compile(r"</(?:p|br)>", re.IGNORECASE)
_CHUNK_BYTES = 2**14


class TextBlock(NamedTuple):
    tag: str
    """The element that it begins, if any. A row is `tr`, or `th` if it has only headings. `table` marks an end."""
    texts: list[str]
    """One, or one for each cell of a row. White space inside it is as it was written."""


def text_blocks(name: str, page: str) -> list[TextBlock]:
    collector = _BlockCollector()
    parse_html(name, page, collector)
    return collector.blocks


def parse_html(name: str, page: str, target: Any) -> None:
    """Feeds a target of lxml's parser, which must keep count of its `depth`."""
    parser = etree.HTMLParser(target=target, encoding="utf-8", huge_tree=True)
    content = _BREAKING_END_TAG.sub(r"\g<0><br>", page).encode(errors="ignore")
    total_depth = 0
    # In chunks, so that a refusal stops the parser and other threads get to run.
    for start in range(0, len(content) + 1, _CHUNK_BYTES):
        parser.feed(chunk := content[start : start + _CHUNK_BYTES])
        total_depth += target.depth * chunk.count(b"<")
        if total_depth > MAX_TOTAL_DEPTH:
            raise InvalidInputError(f"{name}: its HTML is nested too deeply for its length. Close its tags.")
    parser.close()


class _BlockCollector:
    """A target for lxml's parser, which ends every element that it starts. Its own tree would drop deep text."""

    def __init__(self) -> None:
        self.blocks: list[TextBlock] = []
        self._tag = ""
        self._texts: list[list[str]] = [[]]
        self.depth = self._skipped_depth = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self.depth += 1
        if self._skipped_depth or tag in NOT_CONTENT:
            self._skipped_depth += 1
        elif tag in ("td", "th"):
            self._start_cell(tag)
        else:
            self._boundary(tag, tag)

    def data(self, text: str) -> None:
        is_between_blocks = not (self._tag or self._texts[-1]) and text.isspace()
        if not (self._skipped_depth or is_between_blocks):
            self._texts[-1].append(text)

    def end(self, tag: str) -> None:
        self.depth -= 1
        if self._skipped_depth:
            self._skipped_depth -= 1
        elif tag != "br":
            self._boundary(tag, "")
            if tag == "table":
                self.blocks.append(TextBlock("table", []))

    def close(self) -> None:
        self._start_block("")

    def _start_cell(self, tag: str) -> None:
        if self._tag not in ("tr", "th"):
            self._start_block("th")
        else:
            self._texts.append([])
        if tag == "td":
            self._tag = "tr"

    def _boundary(self, tag: str, next_tag: str) -> None:
        if tag in ("table", "tr"):
            self._start_block("")
        elif tag in BLOCK_TAGS:
            if self._tag in ("tr", "th") or (tag == "br" and self._tag in HEADING_LEVELS):
                self.data("\n")
            else:
                self._start_block(next_tag)

    def _start_block(self, tag: str) -> None:
        if any(self._texts):
            texts = list(map("".join, self._texts))
            if any(map(str.strip, texts)):
                self.blocks.append(TextBlock(self._tag, texts))
        self._tag, self._texts = tag, [[]]
