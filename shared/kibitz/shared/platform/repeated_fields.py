"""Filters a repeated field of messages, which protobuf does not let one assign to."""

from collections.abc import Callable, MutableSequence
from typing import TypeVar

Element = TypeVar("Element")


def keep_only(elements: MutableSequence[Element], stays: Callable[[Element], bool]) -> list[Element]:
    """Removes the other elements in place, and returns them."""
    gone = [position for position, each in enumerate(elements) if not stays(each)]
    return [elements.pop(position) for position in reversed(gone)]
