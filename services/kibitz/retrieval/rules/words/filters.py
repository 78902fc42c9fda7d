"""The filters that compare words: `exact_word` and `word_in`."""

import re
from collections.abc import Sequence

import numpy as np

from kibitz.retrieval.rules.columns import column
from kibitz.retrieval.rules.words.phrases import Phrase, PhraseIndex, contains, head, phrase
from kibitz.retrieval.rules.words.traits import TraitFilter
from kibitz.shared.extensions import Catalog, Filter, Mask, Verdict
from kibitz.shared.language.fields import entries
from kibitz.shared.language.text import fold, words

# In a smaller catalog, how often an entry occurs says nothing about it.
_FEWEST_FOR_BROAD = 20
_BROAD_SHARE = 0.25
_UNIVERSAL_SHARE = 0.9


class ExactWordFilter(Filter):
    def __init__(self, catalog: Catalog, field: str) -> None:
        super().__init__(catalog, field)
        values = column(catalog.items, field)
        # A text with a comma may be a list or one name, so it counts as both.
        self._index = PhraseIndex(
            ([*entries(value), value] if isinstance(value, str) else entries(value) for value in values),
            catalog.language,
        )

    def wanted(self, values: Sequence[str], candidates: Mask) -> Verdict:
        found = {
            entry
            for value in values
            for entry in self._index.equal_to(value)
            if _spelling(self._index.texts[entry]) == _spelling(value)
        }
        return Verdict(self._index.items_with(found), self._index.empty)


class WordInFilter(Filter):
    """A value is in one of the item's entries, or an entry is in the value."""

    def __init__(self, catalog: Catalog, field: str, traits: TraitFilter) -> None:
        super().__init__(catalog, field)
        self._traits = traits
        self._index = PhraseIndex((entries(value) for value in column(catalog.items, field)), catalog.language)
        self._broad = self._held_by(_BROAD_SHARE)
        self._universal = self._held_by(_UNIVERSAL_SHARE)
        # "Clothing, Shoes & Jewelry" on every row does not make every row a shoe.
        self._departments = {entry for entry in self._universal if set(",&") & set(self._index.texts[entry])}
        self._universal |= self._index.equal_to(catalog.spec.domain)

    def wanted(self, values: Sequence[str], candidates: Mask) -> Verdict:
        matching = {value: self._matching(value) for value in values}
        if found := set().union(*matching.values()):
            meant = set().union(*(self._meant_by(value, own) for value, own in matching.items()))
            matches = self._index.items_with(found)
            return Verdict(matches, self._index.empty, loose=matches & ~self._index.items_with(meant))
        # No item has the word in this field, so names are searched: "steak" finds the Steak Barn.
        return Verdict(self._traits.named(values), self._index.empty)

    def unwanted(self, values: Sequence[str]) -> Verdict:
        # Excluding "wine bars" must not exclude every bar.
        found = {entry for value in values for entry in self._containing(value) or self._matching(value) - self._broad}
        # Names count too: "no sushi" excludes Sushi Palace, whatever its category.
        return Verdict(self._index.items_with(found) | self._traits.named(values), self._index.empty)

    def _matching(self, value: str) -> set[int]:
        containing = self._containing(value)
        inside = self._index.inside(value) - self._universal
        # "Thai food" asks for Thai, and not for all that is filed under Food.
        if specific := containing | (inside - self._broad):
            return specific
        return self._by_half(value) or (inside & self._index.containing(head(value, self.catalog.language)))

    def _meant_by(self, value: str, matching: set[int]) -> set[int]:
        """Where `Dresses` is an entry, "dress" means that or `Summer Dresses`, and hardly `Dress Shirts`."""
        language = self.catalog.language
        if not (equal := self._index.equal_to(value)):
            return matching
        kind = phrase(head(value, language), language)
        return equal | {each for each in matching if kind in _kinds(self._index.texts[each], language)}

    def _by_half(self, value: str) -> set[int]:
        """`Coffee & Tea` for "coffee shop"."""
        wanted = phrase(value, self.catalog.language)
        return {
            entry
            for word in words(value)
            for entry in self._containing(word) - self._broad
            for half in re.split("[&/]", self._index.texts[entry])
            if (own := phrase(half, self.catalog.language)) and contains(wanted, own)
        }

    def _containing(self, value: str) -> set[int]:
        return self._index.containing(value) - self._departments

    def _held_by(self, share: float) -> set[int]:
        fewest = max(_FEWEST_FOR_BROAD, share * len(self.catalog.items))
        return set(np.flatnonzero(self._index.item_counts >= fewest).tolist())


def _kinds(entry: str, language: str) -> set[Phrase]:
    """`Jackets & Coats` names two kinds, and `Dress & Trouser Socks` one."""
    parts = re.split("[&/,]", entry)
    shares_a_head = len(words(parts[-1])) > 1
    return {phrase(head(part, language), language) for part in ([entry] if shares_a_head else parts)}


def _spelling(text: str) -> list[str]:
    """Punctuation is overlooked, except where it is the difference: "C++", "A+"."""
    return [*words(text), *(sign for sign in fold(text) if sign in "+#")]
