"""Puts a range into words that `parse_range` reads back."""

from kibitz.shared.language.loader import language_data
from kibitz.shared.quantities.ranges import Range
from kibitz.shared.quantities.units import CURRENCIES


def amount(number: float, unit: str, language: str = "en", *, is_price: bool = False) -> str:
    words = language_data(language, "quantities")
    figures = f"{number:.9f}".rstrip("0").rstrip(".")
    if (is_price or unit in CURRENCIES) and len(figures.partition(".")[2]) == 1:
        figures += "0"
    figures = figures.replace(".", words["decimal_mark"])
    if unit in CURRENCIES and not unit.isalpha() and unit not in words["currencies_after"]:
        return f"{unit}{figures}"
    return f"{figures} {words['units'].get(unit, [unit])[0]}" if unit else figures


def currency_name(sign_or_code: str, language: str = "en") -> str:
    return str(language_data(language, "quantities.currency_names").get(sign_or_code, sign_or_code))


def describe(range: Range, language: str = "en") -> str:
    words = language_data(language, "quantities")
    low, high = ("" if end is None else amount(end, range.unit, language) for end in (range.low, range.high))
    if low and high and not range.excludes_low and not range.excludes_high:
        return low if range.is_point else f"{low}-{high}"
    ends = [("over" if range.excludes_low else "at_least", low), ("under" if range.excludes_high else "at_most", high)]
    return f" {language_data(language, 'grammar.and')[0]} ".join(
        f"{words['before'][bound][0]} {end}" for bound, end in ends if end
    )
