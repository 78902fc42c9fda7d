"""Turns column names into words."""

import re
from functools import lru_cache

from kibitz.shared.language.text import words
from kibitz.shared.language.wordlists import in_any_language

# The second look-behind keeps "WiFi" whole; the last look-ahead does the same for "URLs".
_WORD_BREAK = re.compile(r"[_\s.]+|(?<=[a-z])(?=[A-Z])(?!(?<=Wi)Fi)|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_FLAG_PREFIXES = frozenset(in_any_language("catalog.flag_prefixes"))
_KIND_NAMES = frozenset(in_any_language("catalog.kind_names"))


@lru_cache(maxsize=4096)
def label(field_name: str) -> str:
    """`HasOutdoorSeating` and `outdoor_seating` both give "outdoor seating". Initials keep their capitals."""
    parts = [part for part in _WORD_BREAK.split(field_name) if part]
    if len(parts) > 1 and parts[0].lower() in _FLAG_PREFIXES:
        del parts[0]
    shouted = field_name.isupper() and len(field_name) > 4
    return " ".join(part if part[:2].isupper() and not shouted else part.lower() for part in parts) or field_name


def is_kind_name(name: str) -> bool:
    """A column such as `Product type` or `Categories`."""
    return not _KIND_NAMES.isdisjoint(words(label(name)))
