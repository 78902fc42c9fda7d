"""Finds the amounts of money that a reply may state."""

from collections.abc import Iterable, Sequence
from itertools import combinations

from kibitz.contracts.stored.v1.catalog_pb2 import Item
from kibitz.response.checker.figures import figures_in, numbers_in
from kibitz.response.checker.sources import ReplySources, listed
from kibitz.shared.language.text import words
from kibitz.shared.language.wordlists import in_any_language

_PRICE_NAMES = frozenset(in_any_language("catalog.price_names"))
_MOST_COMPARED = 4


def money_in(texts: Iterable[str]) -> set[float]:
    return {value for text in texts for figure in figures_in(text) if figure.currency for value in figure.values}


def own_prices(items: Sequence[Item]) -> set[float]:
    """What the catalog gives for them, former prices included, and the sum or difference of two."""
    facts = (fact for item in items for fact in (*item.facts, *item.details))
    former = (fact.value for fact in facts if not _PRICE_NAMES.isdisjoint(words(fact.label)))
    prices = numbers_in([*(item.price for item in items), *former])
    return prices | money_in(text for item in items for text in listed(item)) | _sums(items)


def other_amounts(sources: ReplySources) -> set[float]:
    """A budget, a fee or a saving. Any of these could be passed off as an item's price."""
    return numbers_in([*sources.stated, *sources.bounds]) | _sums(sources.items)


def is_in_use(currency: str, sources: ReplySources, subjects: Sequence[Item]) -> bool:
    of_prices = {figure.currency for item in sources.items for figure in figures_in(item.price)} - {""}
    texts = [*sources.stated, *([] if subjects else sources.said)]
    elsewhere = (figure.currency for text in texts for figure in figures_in(text))
    return not of_prices or currency in of_prices or currency in elsewhere


def _sums(items: Sequence[Item]) -> set[float]:
    prices = [numbers_in([price]) for price in {item.id: item.price for item in items}.values()]
    pairs = combinations(prices, 2) if len(prices) <= _MOST_COMPARED else ()
    return {round(each, 2) for one, other in pairs for a in one for b in other for each in (abs(a - b), a + b) if each}
