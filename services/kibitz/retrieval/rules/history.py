"""Leaves out the items that the conversation has rejected, or that the `item` filter excludes."""

from collections.abc import Iterable

import numpy as np

from kibitz.contracts.stored.v1.dialogue_state_pb2 import DialogueState
from kibitz.shared.extensions import Catalog, Mask
from kibitz.shared.language.text import fold


class ItemHistory:
    def __init__(self, catalog: Catalog) -> None:
        self._filters = [spec for spec in catalog.spec.filters if spec.type == "item"]
        self._positions = {item.id: position for position, item in enumerate(catalog.items)}
        self._in_stock = np.array([item.in_stock for item in catalog.items], dtype=bool)
        names: dict[str, int] = {}
        self._name_numbers = np.array(
            [names.setdefault(" ".join(fold(item.name).split()), len(names)) for item in catalog.items], dtype=np.intp
        )

    def positions(self, ids: Iterable[str]) -> list[int]:
        """An id from an earlier version of the catalog may be gone."""
        return [self._positions[each] for each in ids if each in self._positions]

    def available(self, state: DialogueState) -> Mask:
        available = self._in_stock.copy()
        available[self.positions(state.rejected)] = False
        return available

    def offerable(self, state: DialogueState, only_new: bool) -> Mask:
        offerable = self.available(state)
        if only_new:
            offerable[self.positions([*state.recommended, *state.passed_over])] = False
        for spec in self._filters:
            listed = self.positions(each for key in spec.keys for each in getattr(state, key.removesuffix("_items")))
            offerable[listed] = False
            if spec.field == "name":
                offerable &= ~np.isin(self._name_numbers, self._name_numbers[listed])
        return offerable
