"""Checks a sentence's numbers, prices and links against the facts."""

import re
import unicodedata
from collections.abc import Sequence

from kibitz.response.checking.lexicon import Lexicon
from kibitz.shared.language import words

_UNIT_BEFORE = re.compile(r"[^\w\s]?(?= ?$)")
_UNIT_AFTER = re.compile(r"[ -]?([^\W\d_]+|[^\w\s](?!\d))?")
_DIGITS = re.compile(r"\d+(?:[.,:/]\d+)*")
_LINK = re.compile(r"\S*(?:\w:/|@|\w\.[^\W\d_]{2})\S*")
_SYMBOL_RUN = re.compile(r"([^\w\s])\1*")


def links_hold(prose: str, facts: Sequence[str]) -> bool:
    known = {link.strip(".,;:!?()") for fact in facts for link in _LINK.findall(fact)}
    return all(link.strip(".,;:!?()") in known for link in _LINK.findall(prose))


def numbers_hold(prose: str, facts: Sequence[str], lexicon: Lexicon) -> bool:
    """A number must be in one fact together with its unit, so that a price cannot pass for a distance."""
    stated = " ".join(facts)
    spelt = {word for word in words(prose) if word in lexicon.numbers or (word.isnumeric() and not word.isdigit())}
    if not (spelt <= set(words(stated)) and _signs(prose) <= _signs(stated)):
        return False
    for match in _DIGITS.finditer(prose):
        beside = _UNIT_BEFORE.search(prose[: match.start()]), _UNIT_AFTER.match(prose, match.end())
        unit = " ".join(found[0] for found in beside if found)
        if not any(_states(fact, match[0], unit, lexicon) for fact in facts):
            return False
    return True


def _states(fact: str, digits: str, unit: str, lexicon: Lexicon) -> bool:
    return (
        _value(digits) in map(_value, _DIGITS.findall(fact))
        and _signs(unit) <= _signs(fact)
        and lexicon.telling_stems(unit) <= lexicon.telling_stems(fact)
    )


def _value(digits: str) -> str:
    return re.sub(r"\.00?$", "", digits.replace(",", "."))


def _signs(text: str) -> set[str]:
    """Currency, per cent and star signs. A run such as "$$" is a sign of its own."""
    runs = (match[0] for match in _SYMBOL_RUN.finditer(text))
    return {run for run in runs if run[0] in "%★⭐" or unicodedata.category(run[0]) == "Sc"}
