"""An item's name and metadata as short phrases, each of which can meet an aspect by itself."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from pydantic import JsonValue

from kibitz.retrieval.index.sentences import cut
from kibitz.shared.agents.agent import FieldRoles
from kibitz.shared.agents.catalog import CatalogItem
from kibitz.shared.language.fields import label, truth


@dataclass(frozen=True, slots=True)
class Trait:
    value: str
    label: str = ""
    holds: bool = True

    @property
    def text(self) -> str:
        return f"{self.label}: {self.value}" if self.label else self.value


@dataclass(frozen=True)
class Traits:
    """Items share most traits, so each is held once. `item` and `trait` list the pairs."""

    distinct: list[Trait]
    item: NDArray[np.intp]
    trait: NDArray[np.intp]


def collect_traits(items: Sequence[CatalogItem], roles: FieldRoles) -> Traits:
    wordless = set(roles.model_dump(exclude={"address", "city"}).values())
    rows: dict[Trait, int] = {}
    pairs = [
        (position, rows.setdefault(trait, len(rows)))
        for position, item in enumerate(items)
        for trait in _traits_of(item, wordless)
    ]
    item_column, trait_column = np.array(pairs, dtype=np.intp).reshape(-1, 2).T
    return Traits(list(rows), item_column, trait_column)


def _traits_of(item: CatalogItem, skipped: set[str | None]) -> Iterator[Trait]:
    yield Trait(item.name)
    for field, value in item.fields.items():
        if field not in skipped:
            yield from _traits_in(label(field), value)


def _traits_in(name: str, value: JsonValue) -> Iterator[Trait]:
    match value:
        case _ if (holds := truth(value)) is not None:
            yield Trait(name, holds=holds)
        case str() if "://" not in value:
            yield from (Trait(piece, name) for piece in cut(value.replace("_", " ")))
        case list():
            for member in value:
                yield from _traits_in("", member)
        case dict():
            for key, member in value.items():
                yield from _traits_in(f"{name} {label(key)}", member)
