"""What goes to a model, and what comes back."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON schema."""
    is_optional: bool = False
    """The reply can do without it, if the model takes no tools."""


@dataclass(frozen=True, slots=True)
class ToolCall:
    """As an event it is whole, and comes after all the text."""

    id: str
    name: str
    arguments: str
    """As the model wrote them: meant to be JSON, and not checked."""


@dataclass(frozen=True, slots=True)
class Image:
    media_type: str
    content: bytes = field(repr=False)


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    """A `tool` message is a result of the assistant message before it."""
    content: str
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str = ""
    """A `tool` message with none, such as the result of a tag, is sent in the user's role."""
    images: tuple[Image, ...] = ()


@dataclass(frozen=True, slots=True)
class Text:
    """The next piece of what a person may read. Never empty, and never reasoning."""

    text: str


@dataclass(frozen=True, slots=True)
class Finished:
    """The last event of a call that succeeded."""

    reason: str
    """`stop`, `tool_calls`, or `length` when the model ran out of tokens."""


Event = Text | ToolCall | Finished
