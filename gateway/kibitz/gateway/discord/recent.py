"""What a process keeps in memory about channels and people, within a bound."""

from collections import OrderedDict
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")

_MOST_KEPT = 20_000


class Recent(OrderedDict[Key, Value]):
    """Drops what was set longest ago."""

    def __setitem__(self, key: Key, value: Value) -> None:
        super().__setitem__(key, value)
        self.move_to_end(key)
        if len(self) > _MOST_KEPT:
            self.popitem(last=False)
