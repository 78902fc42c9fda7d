"""Finds a model's quotes, and whether they are verbatim."""

import re
from collections.abc import Iterable

from kibitz.shared.language.text import words

# A mark straight after a letter or a digit is an apostrophe, or stands for inches.
QUOTED = re.compile(
    r"""(?<![\w"])"([^"\n]+)"|“([^”\n]+)”|«([^»\n]+)»|„([^“”\n]+)[“”]|「([^」\n]+)」"""
    r"""|(?<![\w'’])['‘](\w[^\n]*?)['’](?!\w)|^\s*>+(.+)""",
    re.MULTILINE,
)
# What the templates quote may have quote marks of its own.
_FIRST_TO_LAST_MARK = re.compile("“.*”")
_OMISSION = re.compile(r"\[?(?:…|\.\.\.)\]?")


def quote_in(match: re.Match[str]) -> str:
    """A block quote may have quote marks of its own, and then the name of its speaker."""
    quoted = match[match.lastindex or 0]
    inner = QUOTED.match(quoted.strip(" *_"))
    return quote_in(inner) if inner else quoted


def without_quotes(text: str) -> str:
    return QUOTED.sub("“…”", _FIRST_TO_LAST_MARK.sub("“…”", text))


def is_verbatim(quoted: str, sources: Iterable[str]) -> bool:
    """It may differ in case and punctuation, and leave out a stretch where it says so."""
    pieces = [f" {' '.join(found)} " for piece in _OMISSION.split(quoted) if (found := words(piece))]
    return not pieces or any(all(piece in text for piece in pieces) for text in map(_spaced, sources))


def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "
