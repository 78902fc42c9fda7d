"""Finds the `[1]` marks in a text that may still be growing, and tells them from code."""

import re
from collections.abc import Callable

from kibitz.shared.language.markdown import CITED, numbers_of

_TOKEN = re.compile(rf"(?P<run>`++|~{{3,}}+)|\n|(?P<mark> ?{CITED.pattern})")
_UNFINISHED = re.compile(r"(?:[`~]++| ?(?:\[[\d, ]*+\]?)++| )\Z")
_BEFORE_FENCE = re.compile(r"[\s>*+\-\d.)]*")
_LOOK_BACK = 200


class MarkScanner:
    """Gives the text back with its marks rewritten. Where the chunks break makes no difference.

    `rewrite` is given a mark with the space before it, and the line up to there.
    """

    def __init__(self, rewrite: Callable[[str, str], str]) -> None:
        self.fence = ""
        """The marker of the block of code that is open."""
        self._rewrite = rewrite
        self._span = ""
        self._line = ""
        self._held = ""

    def feed(self, chunk: str, *, final: bool = False) -> str:
        text, at = self._line + self._held + chunk, len(self._line)
        unfinished = None if final else _UNFINISHED.search(text, max(at, len(text) - _LOOK_BACK))
        end = unfinished.start() if unfinished else len(text)
        shown, line_start = [], 0
        for token in _TOKEN.finditer(text, at, end):
            if token["run"]:
                self._toggle(token[0], starts_line=bool(_BEFORE_FENCE.fullmatch(text, line_start, token.start())))
            elif not token["mark"]:
                self._span, line_start = "", token.end()
            elif not (self.fence or self._span):
                shown += [text[at : token.start()], self._rewrite(token[0], text[line_start : token.start()])]
                at = token.end()
        self._line, self._held = text[line_start:end][-_LOOK_BACK:], text[end:]
        return "".join(shown) + text[at:end]

    def _toggle(self, run: str, *, starts_line: bool) -> None:
        if run == self._span:
            # With its end on the same line, what looked like a fence was a span.
            self.fence = self._span = ""
        elif self.fence:
            self.fence = "" if starts_line and run.startswith(self.fence) else self.fence
        elif starts_line and len(run) >= 3:
            self.fence = self._span = run
        elif run[0] == "`":
            self._span = self._span or run


def numbers_cited(text: str) -> set[int]:
    numbers: set[int] = set()

    def note(mark: str, _: str) -> str:
        numbers.update(numbers_of(mark))
        return mark

    MarkScanner(note).feed(text, final=True)
    return numbers


def without_marks(text: str) -> str:
    return MarkScanner(lambda *_: "").feed(text, final=True)


def open_fence(text: str) -> str:
    scanner = MarkScanner(lambda mark, _: mark)
    scanner.feed(text, final=True)
    return scanner.fence
