"""Parses one cell: HTML becomes plain text, and a list or a mapping written as text becomes a real one."""

import ast
import html
import json
import re
import unicodedata
import warnings

from pydantic import JsonValue

from kibitz.shared.authoring.catalog.vocabulary import values
from kibitz.shared.formats.html_text import text_of_html
from kibitz.shared.formats.tables.table import MAX_DEPTH

_TAG_NAMES = (
    "p|div|br|hr|li|ul|ol|h[1-6]|tr|table|tbody|thead|blockquote|section|article|dl|dt|dd|figure|pre|script|style|"
    "a|b|i|u|s|em|strong|span|font|img|sup|sub|small|big|td|th|meta|link|iframe|center|code|html|body|o:p"
)
_KNOWN_TAG = re.compile(rf"</?(?:{_TAG_NAMES})(?:\s[^<>=]*=[^<>]*|\s*/?)>", re.IGNORECASE)
_LESS_THAN = re.compile(r"<(?=[a-zA-Z][^<>]*+(?!>))")
_ENTITY = re.compile(r"&#?\w{1,10};")
_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff\ud800-\udfff]")
_BARE_ENTRY = re.compile(r"([^:,{}]+):([^,{}]*)")
_WEB_ADDRESS = re.compile(r"(?:https?://|www\.)(?:(?!,\s*https?://|,\s|\|).)+", re.IGNORECASE)
_LONGEST_LITERAL = 100_000


def plain_text(text: str) -> str:
    """Without markup or spare white space. Text such as `a < b` or `R&D` is not markup."""
    if text.isascii() and text.isprintable() and "<" not in text and "&" not in text:
        return " ".join(text.split())
    if "<" in text and _KNOWN_TAG.search(text):
        # Exports write a line break as a backslash and an n, and reviewers write `price<quality` beside a `<br>`.
        text = text_of_html("A cell", _LESS_THAN.sub("&lt;", text.replace("\\n", "\n")))
    else:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    lines = (" ".join(line.split()) for line in _CONTROL.sub("", text).splitlines())
    return unicodedata.normalize("NFC", "\n".join(filter(None, lines)))


def truth(value: JsonValue) -> bool | None:
    """A yes or a no in any language; None for anything else."""
    if isinstance(value, str):
        word = value.strip().casefold()
        return True if word in values("yes") else False if word in values("no") else None
    return value if isinstance(value, bool) else None


def cell_value(value: JsonValue, depth: int = 0) -> JsonValue:
    """None if the value is unknown or empty."""
    if depth > MAX_DEPTH:
        return None
    if isinstance(value, str):
        if (structure := _structure(value.strip())) is None:
            text = plain_text(value)
            return None if not text or text.casefold() in values("unknown") else text
        value = structure
    if isinstance(value, list):
        return [entry for raw in value if (entry := cell_value(raw, depth + 1)) is not None] or None
    if isinstance(value, dict):
        entries = ((plain_text(key), cell_value(raw, depth + 1)) for key, raw in value.items() if raw != "None")
        return {key: entry for key, entry in entries if entry is not None} or None
    return value


def as_text(value: JsonValue) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {as_text(entry)}" for key, entry in value.items())
    if isinstance(value, list):
        return ", ".join(map(as_text, value))
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _structure(text: str) -> JsonValue:
    """Reads JSON, Python's own notation, and `{garage: False, lot: True}`."""
    if text[:1] + text[-1:] not in ("[]", "{}") or len(text) > _LONGEST_LITERAL:
        return None
    for read in (json.loads, ast.literal_eval):
        try:
            with warnings.catch_warnings(action="ignore"):  # About backslashes in the owner's text.
                # By way of JSON, which makes lists of tuples and refuses sets and NaN.
                parsed: JsonValue = json.loads(json.dumps(read(text), allow_nan=False))
                return parsed
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    entries = [_BARE_ENTRY.fullmatch(entry) for entry in text[1:-1].split(",")]
    if text[0] == "{" and all(entries):
        pairs = ((entry[1].strip("'\" "), entry[2].strip("'\" ")) for entry in entries if entry)
        return {key: word if truth(word) is None else truth(word) for key, word in pairs}
    return None


def first_web_address(cell: JsonValue) -> str | None:
    """Only http and https, because a page makes a link of it."""
    found = _WEB_ADDRESS.search(as_text(cell))
    if found is None:
        return None
    address = found[0].replace(" ", "%20")
    return address if address.lower().startswith("http") else f"https://{address}"
