"""Parses HTML within a limit, and reads a catalog's cell as plain text."""

import re
from collections.abc import Mapping
from typing import Any

from lxml import etree

from kibitz.shared.platform.errors import InvalidInputError

MAX_TOTAL_DEPTH = 500_000_000
"""The depths of all tags, added up. The parser searches every open element for a stray tag, so this bounds its time."""
HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
NOT_CONTENT = {"script", "style", "template", "noscript", "nav", "svg", "select", "iframe"}
NOT_CONTENT |= {"datalist", "noembed", "rp", "annotation"}  # No browser shows these.

BLOCK_TAGS = {"p", "div", "br", "hr", "li", "ul", "ol", "dl", "dt", "dd", "pre", "blockquote", "title", "body", "main"}
BLOCK_TAGS |= {"section", "article", "aside", "header", "footer", "figure", "figcaption", "caption", "summary"}
BLOCK_TAGS |= {"address", "table", "tr", *HEADING_LEVELS}
_SEPARATORS = {**dict.fromkeys(BLOCK_TAGS, "\n"), "td": " ", "th": " "}
# A browser breaks the line at these even if nothing is open, and lxml skips them.
_BREAKING_END_TAG = re.compile(r"</(?:p|br)>", re.IGNORECASE)
_CHUNK_BYTES = 2**14


def text_of_html(name: str, page: str) -> str:
    """A line for each block or row. White space is as it was written, and lines may be empty."""
    collector = _TextCollector()
    parse_html(name, page, collector)
    return "".join(collector.parts)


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


class _TextCollector:
    """A target for lxml's parser, which ends every element that it starts. Its own tree would drop deep text."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.depth = self._skipped_depth = 0

    def start(self, tag: str, _attributes: Mapping[str, str]) -> None:
        self.depth += 1
        if self._skipped_depth or tag in NOT_CONTENT:
            self._skipped_depth += 1
        else:
            self.data(_SEPARATORS.get(tag, ""))

    def data(self, text: str) -> None:
        if not self._skipped_depth:
            self.parts.append(text)

    def end(self, tag: str) -> None:
        self.depth -= 1
        if self._skipped_depth:
            self._skipped_depth -= 1
        else:
            self.data(_SEPARATORS.get(tag, ""))

    def close(self) -> None:
        """The parser requires it."""
