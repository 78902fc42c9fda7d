"""Splits texts into batches of a bounded size, so that long messages do not block other work."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

BRIEF_CHARACTERS = 20_000
"""The most text that is processed on the event loop rather than on a thread."""
_STEP_CHARACTERS = 100_000


def batches(items: Iterable[Item], characters: Callable[[Item], int]) -> Iterator[list[Item]]:
    """At least one, which may be empty."""
    batch: list[Item] = []
    total = 0
    for item in items:
        if total >= _STEP_CHARACTERS:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += characters(item)
    yield batch
