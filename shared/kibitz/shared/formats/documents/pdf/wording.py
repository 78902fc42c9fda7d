"""Joins the lines of a paragraph."""

import re
from collections import Counter

from kibitz.shared.formats.documents.pdf.drawing import LINE_END_HYPHEN
from kibitz.shared.formats.documents.pdf.page import Page, Span

_WORD = re.compile(r"[^\W\d_]+")
_LEADER = re.compile(r" ?(?:\. ?){5,}")
_BROKEN_WORD = re.compile(rf"(?<![\w/.\-])(\w+)[{LINE_END_HYPHEN}\xad]\n(\w+)(?![\w/\-])")
_NO_SPACE = re.compile(rf"(?<=\w[{LINE_END_HYPHEN}\-])\n|(?<=[\u2e80-\u9fff\uff00-\uffef])\n(?=[\u2e80-\u9fff])")


class Wording:
    """The document's own words tell whether a hyphen at a line's end belongs to the word."""

    def __init__(self, pages: list[Page]) -> None:
        self._counts = Counter(_WORD.findall(" ".join(span.text for page in pages for span in page.spans).lower()))

    def text(self, lines: list[Span]) -> str:
        text = "\n".join(line.text for line in lines)
        if LINE_END_HYPHEN in text or "\xad" in text:
            text = _BROKEN_WORD.sub(self._mended, text)
        return _NO_SPACE.sub("", _LEADER.sub(" … ", text)).replace("\n", " ").replace(LINE_END_HYPHEN, "-")

    def _mended(self, broken: re.Match[str]) -> str:
        start, end = broken.groups()
        are_words = min(self._counts[start.lower()], self._counts[end]) > 1
        is_one = self._counts[(start + end).lower()] or (start.isalpha() and end.islower() and not are_words)
        return start + end if is_one else f"{start}-{end}"
