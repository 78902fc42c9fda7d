"""Cuts work on texts into steps, so that long messages hold nothing up for long."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

BRIEF_CHARACTERS = 20_000
"""So much may be handled on the event loop."""
_STEP_CHARACTERS = 100_000


def portions(items: Iterable[Item], characters: Callable[[Item], int]) -> Iterator[list[Item]]:
    """At least one, which may be empty."""
    portion: list[Item] = []
    total = 0
    for item in items:
        if total >= _STEP_CHARACTERS:
            yield portion
            portion, total = [], 0
        portion.append(item)
        total += characters(item)
    yield portion
