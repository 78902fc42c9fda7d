"""Units, and the factors between them."""

from kibitz.shared.language.text import fold
from kibitz.shared.language.wordlists import in_any_language, meanings

CURRENCIES = ("$", "€", "£", "¥", "₹", "CHF", "SEK", "NOK", "DKK", "PLN", "BRL", "CNY")
# Exchange rates move, so each currency is a dimension of its own. "Pounds" is in two, and the catalog decides.
_DIMENSIONS: tuple[dict[str, float], ...] = (
    {"mm": 0.001, "cm": 0.01, "m": 1, "km": 1000, "inches": 0.0254, "ft": 0.3048, "miles": 1609.344},
    {"mg": 0.001, "g": 1, "kg": 1000, "oz": 28.349523125, "lb": 453.59237, "pounds": 453.59237},
    {"ml": 1, "cl": 10, "l": 1000, "fl oz": 29.5735295625, "gal": 3785.411784},
    {"min": 1, "h": 60, "days": 1440},
    {"MB": 1, "GB": 1000, "TB": 1_000_000},
    {"W": 1, "kW": 1000},
    {"£": 1, "pounds": 1},
)
UNIT_BY_NAME = meanings("quantities.units")
AMBIGUOUS_UNITS = frozenset(in_any_language("quantities.ambiguous_units"))


def unit_named(name: str) -> str | None:
    return UNIT_BY_NAME.get(fold(name))


def is_money(unit: str) -> bool:
    return unit in CURRENCIES or unit == "pounds"


def is_other_currency(stated: str, own: str) -> bool:
    return is_money(stated) and is_money(own) and factor(stated, own) is None


def factor(source: str, target: str) -> float | None:
    """What to multiply by, or None if they measure different things. A number with no unit fits any."""
    if source == target or not source or not target:
        return 1
    return next((sizes[source] / sizes[target] for sizes in _DIMENSIONS if {source, target} <= sizes.keys()), None)
