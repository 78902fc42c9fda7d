"""Splits addresses into house number, street name, kind and direction."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from kibitz.shared.language.wordlists import any_of, fold_keeping_offsets, in_any_language, meanings

_KINDS_AFTER = meanings("places.kinds_after_name")
_KINDS_BEFORE = meanings("places.kinds_before_name")
_DIRECTIONS = meanings("places.directions")
_SPELLINGS = meanings("places.spellings") | _KINDS_AFTER | _KINDS_BEFORE | _DIRECTIONS
KINDS_AFTER_NAME = frozenset(_KINDS_AFTER.values())
KINDS_BEFORE_NAME = frozenset(_KINDS_BEFORE.values())
DIRECTIONS = frozenset(_DIRECTIONS.values())
PARTICLES = frozenset(in_any_language("places.particles"))

_TOKEN = re.compile(r"c/|[^\W_]+(?:'s\b)?")
_ORDINAL = re.compile(rf"(?<=\d){any_of(in_any_language('places.ordinal_endings'))}$")
_ADDRESS_BREAK = re.compile(r"[,;&()\n](?!\s*\d+\w?\s*(?:,|$))")
_UNIT = re.compile(rf"(?:{any_of(in_any_language('places.units'))}\.?|#)\s*[\w-]+")


@dataclass(frozen=True, slots=True)
class AddressToken:
    word: str
    """In one spelling: "Ave" is "avenue", and "104th" is "104"."""
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Street:
    name: str
    kind: str = ""
    direction: str = ""
    house: int | None = None


def tokens(text: str) -> list[AddressToken]:
    return [
        AddressToken(_SPELLINGS.get(match[0]) or _ORDINAL.sub("", match[0].replace("'", "")), *match.span())
        for match in _TOKEN.finditer(fold_keeping_offsets(text))
    ]


def is_number(word: str) -> bool:
    return word[0] in "0123456789"


def house_number(word: str) -> int | None:
    digits = re.match(r"[0-9]{1,9}", word)
    return int(digits[0]) if digits else None


def street_name(words: Sequence[str]) -> str:
    """The words that tell one street from another. In "South Street" that is the direction."""
    return " ".join([word for word in words if word not in DIRECTIONS and word not in PARTICLES] or words)


def streets_in(address: str) -> list[Street]:
    parts = _ADDRESS_BREAK.split(_UNIT.sub("", fold_keeping_offsets(address)))
    return [street for part in parts if (street := _street([token.word for token in tokens(part)]))]


def _street(words: list[str]) -> Street | None:
    if len(words) > 1 and words[0] in KINDS_BEFORE_NAME:
        end = next((at for at in range(2, len(words)) if is_number(words[at])), len(words))
        return Street(street_name(words[1:end]), words[0], house=house_number(words[end]) if words[end:] else None)
    end = next((at for at in range(len(words) - 1, 0, -1) if words[at] in KINDS_AFTER_NAME), len(words))
    kind = words[end] if words[end:] else ""
    direction = next((word for word in reversed(words) if word in DIRECTIONS), "")
    before = words[:end] if kind else [word for word in words if word not in DIRECTIONS]
    if not before:
        return None
    start = next((at + 1 for at in range(len(before) - 2, -1, -1) if is_number(before[at])), 0)
    house = house_number(before[start - 1]) if start else None
    # Such a part is a city, a floor or a remark.
    if not kind and house is None:
        return None
    return Street(street_name(before[start:]), kind, direction, house)
