"""The words that mean something in one catalog, and so must not be used loosely."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from kibitz.response.checking.lexicon import Lexicon
from kibitz.shared.agents.catalog import CatalogItem
from kibitz.shared.fields import label
from kibitz.shared.language import words

_LONGEST_TAG = 40


class CatalogWords:
    def __init__(self, items: Sequence[CatalogItem], lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._names: set[str] = set()
        self._name_lengths: dict[str, set[int]] = defaultdict(set)
        for name in filter(None, (words(item.name) for item in items)):
            self._names.add(" ".join(name))
            self._name_lengths[name[0]].add(len(name))

        fields = {field for item in items for field in item.fields}
        lists = (value for item in items for value in item.fields.values() if isinstance(value, list))
        tags = {tag for value in lists for tag in value if isinstance(tag, str) and len(tag) <= _LONGEST_TAG}
        self.attributes = lexicon.telling_stems(" ".join([*map(label, fields), *tags]))
        """Stems of what the catalog records about its items, such as "parking" or "vegan"."""

    def names_in(self, text: str) -> Iterator[str]:
        """Each as its folded words, with single spaces."""
        found = words(text)
        for start, first in enumerate(found):
            for length in self._name_lengths.get(first, ()):
                if (name := " ".join(found[start : start + length])) in self._names:
                    yield name
