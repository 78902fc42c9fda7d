"""Finds amounts and their bounds in text."""

import re
from dataclasses import dataclass

from kibitz.shared.language.loader import language_data
from kibitz.shared.language.wordlists import any_of, fold_keeping_offsets, in_any_language, meanings
from kibitz.shared.quantities.ranges import Range
from kibitz.shared.quantities.units import AMBIGUOUS_UNITS, CURRENCIES, UNIT_BY_NAME

_LEEWAY_OF_ABOUT = 0.2
_BOUND_BEFORE = meanings("quantities.before")
_BOUND_AFTER = meanings("quantities.after")
_NUMBER_WORDS = meanings("quantities.numbers")
_AND = any_of(in_any_language("grammar.and"))
_OPPOSITE = {"under": "at_least", "over": "at_most", "at_most": "over", "at_least": "under"}


def _words(name: str) -> str:
    return any_of(in_any_language(f"quantities.{name}"))


def _spelled_pattern() -> str:
    """A joiner only leads to ones or a half, so "entre veinte y treinta" is two numbers."""
    values = {word: float(number) for word, number in _NUMBER_WORDS.items()}
    tens = any_of(word for word, value in values.items() if 20 <= value < 100)
    ones = any_of(word for word, value in values.items() if 1 <= value < 10)
    half = any_of(word for word, value in values.items() if value < 1)
    joiner = _words("number_joiners")
    part = rf"(?:{tens} {joiner} {ones}|{any_of(values)}(?: {joiner} {half})?)"
    return rf"{part}(?:[ -]{part}){{0,3}}"


def _amount_pattern(name: str) -> str:
    currency = any_of(word for word, unit in UNIT_BY_NAME.items() if unit in CURRENCIES and len(word) <= 3)
    digits = r"(?:(?<![\w$€£])[-−](?=\d))?(?<![\d.,])(?:\d{1,3}(?: \d{3})+(?:,\d+|(?= ?€))|\d+(?:[.,]\d+)*|\.\d+)"
    unit = rf"{any_of(UNIT_BY_NAME.keys() - AMBIGUOUS_UNITS)}|{any_of(AMBIGUOUS_UNITS)}(?!\s*\w)"
    return (
        rf"(?:(?P<{name}_currency>{currency})\s?|(?<!\w))"
        rf"(?P<{name}>(?>{digits})|{_spelled_pattern()})"
        rf"(?P<{name}_thousands>k\b)?(?P<{name}_plus>\+)?(?:\.(?=\s*-))?(?:[ -]?(?P<{name}_unit>{unit})(?!\d)|(?!\w))"
    )


_RANGE = re.compile(
    rf"(?:(?:(?P<negated>{_words('negations')})\s+(?:{_words('after_negation')}\s+){{0,5}})?"
    rf"(?P<before>{any_of(_BOUND_BEFORE)})[\s:]*(?:{_words('before_number')}\s+){{0,3}})?"
    rf"(?P<between>{_words('between')}\s+)?{_amount_pattern('first')}"
    rf"(?:\s?(?:[-–—]|{_words('to')}|(?(between){_AND}|(?!)))\s?{_amount_pattern('second')}"
    # In "2 km to 104 Street", the second number is no distance.
    r"(?(first_unit)(?(second_unit)|(?(second_currency)|(?!)))))?"
    # In "$10 and under $30", the word belongs to the next amount.
    rf"(?:\s?(?P<after>{any_of(_BOUND_AFTER)})(?!\s*(?:{_words('before_next_amount')}|[$€£]?\d)))?"
)


@dataclass(frozen=True, slots=True)
class FoundRange:
    range: Range
    start: int
    end: int
    """The span takes in a negation that the range already reflects: "no more than $20"."""


def read_ranges(text: str, language: str = "en") -> list[FoundRange]:
    """Every amount, bare numbers too. The words of all languages count; `language` decides what "1.000" is."""
    decimal_mark = language_data(language, "quantities.decimal_mark")
    return [
        FoundRange(found, *match.span())
        for match in _RANGE.finditer(fold_keeping_offsets(text))
        if (found := _range(match, decimal_mark))
    ]


def find_ranges(text: str, language: str = "en") -> list[FoundRange]:
    """The amounts in a message that have a unit or a bound, which "table for 2" and "104 Street" do not."""
    return [found for found in read_ranges(text, language) if found.range.unit or not found.range.is_point]


def parse_range(text: str, language: str = "en") -> Range | None:
    """The range that a value states. Bounds that agree are joined, as in "over $10 and under $30"."""
    joined: Range | None = None
    for found in find_ranges(text, language) or read_ranges(text, language):
        joined = (joined.intersection(found.range) or joined) if joined else found.range
    return joined


def _range(match: re.Match[str], decimal_mark: str) -> Range | None:
    first, unit = _quantity(match, "first", decimal_mark)
    if first is None:
        return None
    bound = _BOUND_BEFORE.get(match["before"]) or _BOUND_AFTER.get(match["after"])
    if match["second"]:
        second, second_unit = _quantity(match, "second", decimal_mark)
        other = Range(second, second, second_unit).to(unit)
        if other is None or other.low is None:
            return None
        low, high = sorted((first, other.low))
        if bound not in ("under", "at_most"):
            return Range(low, high, other.unit)
        first, unit = high, other.unit
    if match["first_plus"]:
        bound = "at_least"
    if match["negated"]:
        bound = _OPPOSITE.get(bound or "", bound)
    # Without either, a number in words is mostly a pronoun or a count: "about the second one".
    if match["first"][0].isalpha() and not unit and bound in (None, "about"):
        return None
    return _bounded(first, unit, bound)


def _bounded(number: float, unit: str, bound: str | None) -> Range:
    match bound:
        case "under" | "at_most":
            return Range(None, number, unit, excludes_high=bound == "under")
        case "over" | "at_least":
            return Range(number, None, unit, excludes_low=bound == "over")
        case "about":
            leeway = abs(number) * _LEEWAY_OF_ABOUT
            return Range(round(number - leeway, 2), round(number + leeway, 2), unit)
    return Range(number, number, unit)


def _quantity(match: re.Match[str], name: str, decimal_mark: str) -> tuple[float | None, str]:
    written = match[name]
    unit = UNIT_BY_NAME.get(match[f"{name}_currency"] or match[f"{name}_unit"], "")
    # No price ends in a third decimal that is 0, so "1.500 €" is fifteen hundred in any language.
    is_round_sum = unit in CURRENCIES and written.endswith("0")
    number = _spelled(written) if written[0].isalpha() else _figures(written, "" if is_round_sum else decimal_mark)
    if number is not None and match[f"{name}_thousands"]:
        number *= 1000
    return number, unit


def _spelled(written: str) -> float:
    total = 0.0
    for word in re.findall(any_of(_NUMBER_WORDS), written):
        number = float(_NUMBER_WORDS[word])
        total = (total or 1) * number if number in (100, 1000) else total + number
    return total


def _figures(written: str, decimal_mark: str) -> float | None:
    """None for what only looks like a number, such as a date or a serial of thirty digits."""
    written = written.replace(" ", "").replace("−", "-")
    marks = re.findall(r"[.,]", written)
    *groups, last = re.split(r"[.,]", written)
    if len(written) > 24 or any(len(group) not in (2, 3) for group in groups[1:]):
        return None
    if not marks:
        return float(written)
    whole = "".join(groups)
    is_grouped = len(last) == 3 and len(set(marks)) == 1 and whole.strip("-0") != ""
    if is_grouped and (len(marks) > 1 or marks[0] != decimal_mark):
        return float(whole + last)
    return None if marks.count(marks[-1]) > 1 else float(f"{whole}.{last}")
