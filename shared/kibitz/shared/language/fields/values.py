"""Reads a field's value, whatever its shape."""

import re

from pydantic import JsonValue

from kibitz.shared.language.fields.names import label
from kibitz.shared.language.loader import language_data
from kibitz.shared.language.text import fold
from kibitz.shared.language.wordlists import in_any_language

_TRUTHS = dict.fromkeys(in_any_language("grammar.yes"), True) | dict.fromkeys(in_any_language("grammar.no"), False)
_LIST_SEPARATOR = re.compile(r"[;|]|(?<!\d),|,(?!\d)")
_IDENTIFIER = re.compile(r"[a-z]+(?:_[a-z]+)+")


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
