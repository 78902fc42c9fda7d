"""Takes one of a model's sentences apart: its quotes, the items that it names, and its own prose."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from kibitz.shared import markdown

QUOTE, NAME = "\ue000", "\ue001"
"""Stand in the prose for what was taken out."""

_QUOTED = re.compile(r"""["“]([^"“”]*)["”]|«([^«»]*)»|(?<!\w)['‘](\w.*?)['’](?!\w)""")
_LINE_MARKER = re.compile(r"^(?:#+|[-+*•]|\d{1,2}[.)])\s+")
_EMPHASIS = re.compile(r"[*`]|(?<!\w)_+|_+(?!\w)")
_WORD = re.compile(r"[^\W_]+")
_SHORTEST_NAME_TO_SHORTEN = 4


@dataclass(frozen=True)
class Sentence:
    prose: str
    quotes: tuple[str, ...]
    names: frozenset[str]

    @property
    def is_heading(self) -> bool:
        return bool(self.names) and not self.quotes and not _WORD.search(self.prose)

    def spelt_out(self, name: str, quotes: Sequence[str]) -> str:
        return self._fill(self.prose.replace(NAME, name), quotes)

    def as_markdown(self, name: str, quotes: Sequence[str], *, bold: bool) -> str:
        prose = markdown.escape(self.prose).replace(NAME, markdown.bold(name), int(bold))
        return self._fill(prose.replace(NAME, markdown.plain(name)), [markdown.quote(quote) for quote in quotes])

    @staticmethod
    def _fill(prose: str, quotes: Sequence[str]) -> str:
        first, *rest = prose.split(QUOTE)
        return first + "".join(quote + after for quote, after in zip(quotes, rest, strict=True))


class SentenceParser:
    def __init__(self, names: Sequence[str]) -> None:
        self._patterns = {name: _name_pattern(name) for name in names}

    def parse(self, text: str) -> Sentence:
        text = _LINE_MARKER.sub("", markdown.one_line(text.replace(QUOTE, "").replace(NAME, "")))
        if text.startswith(">"):
            text = '"' + text.strip('> "“”') + '"'
        quotes: list[str] = []

        def take_quote(match: re.Match[str]) -> str:
            quoted = match[match.lastindex or 0]
            if any(pattern.fullmatch(quoted.strip("*,.")) for pattern in self._patterns.values()):
                return quoted
            quotes.append(quoted)
            return QUOTE

        prose, names = self._take_names(_QUOTED.sub(take_quote, text))
        return Sentence(markdown.one_line(_EMPHASIS.sub("", prose)), tuple(quotes), names)

    def _take_names(self, prose: str) -> tuple[str, frozenset[str]]:
        """Where one name holds another, the longer counts."""
        found = [(match.span(), name) for name, pattern in self._patterns.items() for match in pattern.finditer(prose)]
        kept = [
            (span, name)
            for span, name in found
            if not any(other != span and other[0] <= span[0] and span[1] <= other[1] for other, _ in found)
        ]
        for start, end in sorted({span for span, _ in kept}, reverse=True):
            prose = prose[:start] + NAME + prose[end:]
        return prose, frozenset(name for _, name in kept)


def _name_pattern(name: str) -> re.Pattern[str]:
    """Allows for other punctuation, and for a long name that the model cuts short."""
    parts = [re.escape(word) for word in _WORD.findall(name)]
    gap = rf"[^\w{QUOTE}]{{1,3}}"
    required = 2 if len(parts) >= _SHORTEST_NAME_TO_SHORTEN else len(parts)
    optional = parts[required:]
    loose = gap.join(parts[:required]) + "".join(f"(?:{gap}{part}" for part in optional) + ")?" * len(optional)
    forms = "|".join(filter(None, [re.escape(markdown.one_line(name)), loose]))
    # A name of one word may be a common noun too.
    return re.compile(rf"(?<![^\W_])(?:{forms})(?![^\W_])", re.IGNORECASE if len(parts) > 1 else re.NOFLAG)
