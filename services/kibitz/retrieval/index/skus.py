"""Product codes, which match exactly or not at all."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from kibitz.shared.agents.catalog import CatalogItem
from kibitz.shared.language.text import fold
from kibitz.shared.platform.array_serialization import Stored

_PUNCTUATION = ".,;:!?¿¡()[]\"'“”#"
# Among other words, a shorter code could be a size or a count.
_SHORTEST_IN_TEXT = 4


class Skus(Stored):
    _positions: dict[str, list[int]]

    def __init__(self, items: Sequence[CatalogItem], field: str | None) -> None:
        self._positions = defaultdict(list)
        for position, item in enumerate(items):
            value = item.fields.get(field, []) if field else []
            for code in value if isinstance(value, list) else [value]:
                self._positions[_plain(str(code))].append(position)

    def named_in(self, texts: Iterable[str]) -> list[int]:
        """The positions of the items whose code is one of the texts, or a word of one."""
        codes = []
        for text in texts:
            codes += [_plain(text), *(word for word in map(_plain, text.split()) if len(word) >= _SHORTEST_IN_TEXT)]
        return [position for code in codes if code for position in self._positions.get(code, [])]


def _plain(code: str) -> str:
    return fold(code).strip().strip(_PUNCTUATION)
