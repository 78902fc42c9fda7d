"""Finds the numbers and links in a text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from kibitz.shared.quantities import CURRENCIES, read_ranges, unit_named

_NUMBER = re.compile(r"\d{1,3}(?:[ \u00a0\u202f]\d{3})+(?:,\d+)?(?!\d)|\d+(?:[.,]\d+)*")
_BEFORE = re.compile(r"(?:[^\w\s]|\b[A-Z]{3})(?= ?$)")
_AFTER = re.compile(r"[ \u00a0-]?([^\W\d_]+|[^\w\s](?! ?\d))")
_LINK = re.compile(
    r"(?:\w+://|mailto:)[^\s<>()\[\]|\"]+|(?<![\w.@-])(?:[\w.+-]+@)?(?:[\w-]+\.)+[a-z]{2,}\b(?:/[^\s<>()\[\]|\"]*)?"
)
_LINK_TARGET = re.compile(r"\]\(\s*<?([^\s)>]*)|^\s*\[[^\]]*\]:\s*(\S+)", re.MULTILINE)
_LONGEST_NUMBER = 24


@dataclass(frozen=True)
class Figure:
    values: frozenset[float]
    """Every value that it could have: "1.339" is read differently in different languages."""
    unit: str
    currency: str


def figures_in(text: str) -> Iterator[Figure]:
    for match in _NUMBER.finditer(text):
        before, after = _BEFORE.search(text[max(match.start() - 5, 0) : match.start()]), _AFTER.match(text, match.end())
        word = after[1] if after else ""
        currency = _currency(before[0] if before else "") or _currency(word)
        values = _values(match[0]) | {1000 * each for each in _values(match[0]) if word.lower() == "k"}
        # "In" is mostly the preposition.
        unit = "" if currency or word == "in" else unit_named(word) or ""
        yield Figure(frozenset(values), unit, currency)


def spelt_figures_in(text: str) -> Iterator[Figure]:
    """Such as "five stars". With no unit, a number in words is a count or a pronoun."""
    for found in read_ranges(text):
        amounts = found.range
        if amounts.unit and not any(map(str.isdigit, text[found.start : found.end])):
            values = frozenset(end for end in (amounts.low, amounts.high) if end is not None)
            yield Figure(values, "", amounts.unit) if amounts.unit in CURRENCIES else Figure(values, amounts.unit, "")


def numbers_in(texts: Iterable[str]) -> set[float]:
    """Every number that the texts could be taken to state."""
    found = {value for text in texts for figure in figures_in(text) for value in figure.values}
    lists = (
        match[0] for text in texts for match in _NUMBER.finditer(text) if " " in match[0] or match[0].count(",") > 1
    )
    return found | {value for listed in lists for part in re.split("[ ,]", listed) for value in _values(part)}


def links_in(text: str) -> set[str]:
    targets = (target or reference for target, reference in _LINK_TARGET.findall(text))
    found = (link.rstrip(".,;:!?*_'’”/").removeprefix("mailto:") for link in (*_LINK.findall(text), *targets))
    return {link.removeprefix("https://").removeprefix("http://") for link in found}


def without_links(text: str) -> str:
    return _LINK.sub(" ", text)


def _values(written: str) -> set[float]:
    digits = "".join(written.split())[:_LONGEST_NUMBER]
    *groups, last = re.split("[.,]", digits)
    whole = "".join(groups)
    values = {float(f"{whole}.{last}")} if groups else set()
    return values | {float(whole + last)} if len(last) == 3 or not groups else values


def _currency(word: str) -> str:
    if (unit := unit_named(word)) in CURRENCIES:
        return unit
    return word if len(word) == 1 and unicodedata.category(word) == "Sc" else ""
