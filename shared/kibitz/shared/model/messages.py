"""What goes to a model, and what comes back."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    """A `tool` message is a result of the assistant message before it."""
    content: str


@dataclass(frozen=True, slots=True)
class Text:
    """The next piece of what a person may read. Never empty, and never reasoning."""

    text: str


@dataclass(frozen=True, slots=True)
class Finished:
    """The last event of a call that succeeded."""

    reason: str
    """`stop`, or `length` when the model ran out of tokens."""


Event = Text | Finished
