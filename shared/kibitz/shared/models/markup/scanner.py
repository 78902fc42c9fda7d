"""Splits a stream into text, tags and fence lines. Where the chunks break makes no difference."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass

# Bounds both what is held back and what is scanned again, which keeps the time linear.
MAX_TAG_CHARACTERS = 2000

# Small models misspell the prefix, as in `<lms:code>`.
_MISSPELT = "l[lmis]{2,3}(?=:)"
PREFIX = rf"(?:llmi\b|{_MISSPELT})"
_QUOTES = (('"', '"'), ("'", "'"), ("“", "”"))


def _quoted(unfinished: str = "") -> str:
    """A quote that meets a line's end or another tag was never closed."""
    harmless = rf"<(?!/?(?:llmi|{_MISSPELT}))"
    return "|".join(rf"{start}(?:[^{end}\n<]++|{harmless})*+(?:{end}{unfinished})" for start, end in _QUOTES)


def _tag_pattern(*, more_to_come: bool) -> re.Pattern[str]:
    quoted = _quoted(r"|\Z" if more_to_come else "")
    next_line = r"\n[ \t]*+(?=\w++=[\"']|/?>)" + (r"|\n[ \t]*+(?:\w++=?|/)?\Z" if more_to_come else "")
    return re.compile(rf"{_HEAD}((?:=[ \t]*+(?:{quoted})|[^<>\n]|{next_line})*+)(>?)", re.IGNORECASE)


_HEAD = rf"<(/?){PREFIX}(?:: ?([\w-]*+))?"
_ATTRIBUTE = rf"([\w-]++)[ \t]*+=[ \t]*+({_quoted()}|[^\s<>]*+)"
_TAG_SO_FAR = _tag_pattern(more_to_come=True)
_TAG = _tag_pattern(more_to_come=False)
_UNENDED_TAG = re.compile(rf"{_HEAD}((?:[ \t]++{_ATTRIBUTE})*+)", re.IGNORECASE)
_ATTRIBUTES = re.compile(rf"(?<![\w-]){_ATTRIBUTE}((?:[ \t]++(?![\w-]++[ \t]*+=)\S++)*+)")
_BARE_END_TAG = re.compile(r"</([a-z]{1,12})>")
_TAG_START = re.compile(r"<(?:|l[lmis]{0,3}|/[a-z]{0,12})\Z", re.IGNORECASE)
_FENCE_LINE = re.compile(r"(`{3,}+|~{3,}+)([^\n<`]*+)(\n|\Z)")
_FENCE_START = re.compile(r"(?:``?|~~?)\Z")
_LANDMARK = re.compile(r"<|`++|~++")


@dataclass(frozen=True, slots=True)
class Tag:
    source: str
    name: str
    attributes: dict[str, str]
    closes: bool
    starts_line: bool
    is_empty: bool = False
    is_bare: bool = False
    """An end tag with no `llmi:`, which is usually just text."""
    is_mention: bool = False
    """It stands alone between backticks."""


@dataclass(frozen=True, slots=True)
class FenceLine:
    source: str
    marker: str
    language: str


Token = str | Tag | FenceLine


class Scanner:
    def __init__(self) -> None:
        self._held = ""
        self._last_character = ""
        self._line_is_blank = True

    def feed(self, chunk: str, *, final: bool = False) -> Iterator[Token]:
        text, at = self._held + chunk, 0
        while at < len(text):
            token = self._token(text, at, final)
            if token is None:
                break
            source = token if isinstance(token, str) else token.source
            at += len(source)
            self._last_character = source[-1]
            if not isinstance(token, Tag) or token.is_bare or token.is_mention:
                _, newline, line = source.rpartition("\n")
                self._line_is_blank = (self._line_is_blank or bool(newline)) and not line.strip(" \t")
            yield token
        self._held = text[at:]

    def _token(self, text: str, at: int, final: bool) -> Token | None:
        """None while what is still to come could change it."""
        landmark = _LANDMARK.search(text, at, at + MAX_TAG_CHARACTERS)
        end = min(at + MAX_TAG_CHARACTERS, len(text))
        if landmark is None or landmark.start() > at:
            return text[at : landmark.start() if landmark else end]
        more_to_come = not final and end - at < MAX_TAG_CHARACTERS
        if text[at] == "<":
            return self._tag(text, at, end, more_to_come, final)
        if self._line_is_blank:
            line = _FENCE_LINE.match(text, at, end)
            if more_to_come and (not line[3] if line else _FENCE_START.match(text, at)):
                return None
            if line:
                return FenceLine(line[0], line[1], line[2].strip().lower())
        return landmark[0]

    def _tag(self, text: str, at: int, end: int, more_to_come: bool, final: bool) -> Token | None:
        if more_to_come and _TAG_START.match(text, at):
            return None
        match = (_TAG_SO_FAR if more_to_come else _TAG).match(text, at, end)
        if match is None:
            bare = _BARE_END_TAG.match(text, at, end)
            return Tag(bare[0], bare[1], {}, True, self._line_is_blank, is_bare=True) if bare else "<"
        if not match[4]:
            if more_to_come and match.end() == end:
                return None
            match = _UNENDED_TAG.match(text, at, match.end()) or match
        after_backtick, following = self._last_character == "`", text[match.end() : match.end() + 1]
        if after_backtick and not following and not final:
            return None
        return Tag(
            source=match[0],
            name=(match[2] or "").lower(),
            attributes=_attributes(match[3].removesuffix("/")),
            closes=bool(match[1]),
            starts_line=self._line_is_blank,
            is_empty=match[0].endswith("/>"),
            is_mention=after_backtick and following == "`",
        )


def _attributes(source: str) -> dict[str, str]:
    """A value with no quotes, or with only the first, runs up to the next attribute."""
    attributes = {}
    for name, value, more_words in _ATTRIBUTES.findall(source):
        quoted = len(value) > 1 and (value[0], value[-1]) in _QUOTES
        attributes[name.lower()] = _unescaped(value[1:-1] if quoted else (value + more_words).strip("\"'“”"))
    return attributes


def _unescaped(value: str) -> str:
    return re.sub("&(?:amp|lt|gt|quot|apos|#39);", lambda entity: html.unescape(entity[0]), value).strip()
