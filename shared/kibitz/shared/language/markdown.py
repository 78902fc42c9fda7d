"""Puts text from a catalog or a person into Markdown, where it must stay text."""

import re

# Only what could become markup is escaped, so that most quotes are the same raw as rendered.
_MARKUP = re.compile(r"[\\*`]|(?<![^\W_])_|_(?![^\W_])|~(?=\S*~|.*\S~)|(?<=\])[(\[]|<(?=[\w/!?@#:])|&(?=#?\w+;)")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
LONGEST_QUOTE = 320
OPEN_QUOTE, CLOSE_QUOTE = "“", "”"


def one_line(text: str) -> str:
    return " ".join(_CONTROL.sub("", text).split())


def clip(text: str, length: int) -> str:
    """The start of the text, on one line and ending with a whole word."""
    line = one_line(text)
    return line if len(line) <= length else line[: length + 1].rsplit(" ", 1)[0][:length]


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _CONTROL.sub("", text))


def shortened(text: str, length: int) -> str:
    shown = clip(text, length)
    return shown + ("" if shown == one_line(text) else "…")


def plain(text: str, length: int = LONGEST_QUOTE) -> str:
    return escape(shortened(text, length))


def bold(text: str) -> str:
    return f"**{plain(text)}**"


def italic(text: str) -> str:
    return f"*{plain(text, 120)}*"


def quote(text: str) -> str:
    """The mark of a cut stands outside, so that what is inside is verbatim."""
    shown = clip(text, LONGEST_QUOTE)
    return f"{OPEN_QUOTE}{escape(shown)}{CLOSE_QUOTE}{'' if shown == one_line(text) else '…'}"
