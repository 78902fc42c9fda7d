"""A catalog's field names and values, as a person reads them."""

import re
from functools import lru_cache

from pydantic import JsonValue

from kibitz.shared.language.loader import language_data
from kibitz.shared.language.text import fold, words
from kibitz.shared.language.wordlists import in_any_language

# The second look-behind keeps "WiFi" whole; the last look-ahead does the same for "URLs".
_WORD_BREAK = re.compile(r"[_\s.]+|(?<=[a-z])(?=[A-Z])(?!(?<=Wi)Fi)|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_FLAG_PREFIXES = frozenset(in_any_language("catalog.flag_prefixes"))
_KIND_NAMES = frozenset(in_any_language("catalog.kind_names"))
_TRUTHS = dict.fromkeys(in_any_language("grammar.yes"), True) | dict.fromkeys(in_any_language("grammar.no"), False)
_LIST_SEPARATOR = re.compile(r"[;|]|(?<!\d),|,(?!\d)")
_IDENTIFIER = re.compile(r"[a-z]+(?:_[a-z]+)+")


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


def truth(value: JsonValue) -> bool | None:
    """None unless the value is a plain yes or no."""
    if isinstance(value, bool):
        return value
    return _TRUTHS.get(fold(value.strip())) if isinstance(value, str) and len(value) < 10 else None


def entries(value: JsonValue) -> list[str]:
    """The things that a value lists: "A, B" has two, and a mapping of flags has those that are set."""
    if isinstance(value, dict):
        return [
            entry
            for name, inner in value.items()
            for entry in {True: [label(name)], False: [], None: entries(inner)}[truth(inner)]
        ]
    parts = _LIST_SEPARATOR.split(value) if isinstance(value, str) else value if isinstance(value, list) else [value]
    return [text for part in parts if (text := readable(part))]


def readable(value: JsonValue, language: str = "en") -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(language_data(language, "grammar.yes" if value else "grammar.no")[0])
        case int() | float():
            return f"{value:.15g}".replace(".", language_data(language, "quantities.decimal_mark"))
        case str():
            return value.replace("_", " ") if _IDENTIFIER.fullmatch(value) else value.strip()
        case list():
            return ", ".join(text for entry in value if (text := readable(entry, language)))
    shown = [
        label(name) if truth(inner) else f"{label(name)}: {readable(inner, language)}"
        for name, inner in value.items()
        if inner is not None and truth(inner) is not False
    ]
    return ", ".join(shown)
