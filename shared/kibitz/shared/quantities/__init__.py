"""Numbers and ranges with units, as people and catalogs write them."""

from kibitz.shared.quantities.formatter import amount, describe
from kibitz.shared.quantities.parser import FoundRange, find_ranges, parse_range, read_ranges
from kibitz.shared.quantities.ranges import Range
from kibitz.shared.quantities.units import is_money, unit_named

__all__ = [
    "FoundRange",
    "Range",
    "amount",
    "describe",
    "find_ranges",
    "is_money",
    "parse_range",
    "read_ranges",
    "unit_named",
]
