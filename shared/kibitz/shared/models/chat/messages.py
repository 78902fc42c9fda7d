"""What goes to a model, and what comes back."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel

from kibitz.shared.models.chat.profiles import Profile

SYSTEM_ROLES = ("system", "insert", "context")

TOOL_MODES = ("auto", "none", "required")
"""Any other `tool_choice` is a tool's name."""


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON schema."""
    is_optional: bool = False
    """The reply can do without it, if the model takes no tools."""

    @property
    def definition(self) -> dict[str, Any]:
        return {"name": self.name, "description": self.description, "parameters": self.parameters}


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

    @property
    def data_url(self) -> str:
        return f"data:{self.media_type};base64,{b64encode(self.content).decode()}"


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["system", "insert", "context", "user", "assistant", "tool"]
    """The first three are sent as one message. `system` is never cut. An `insert` fills a placeholder between two of
    those, and `context`, such as passages, follows them.

    A `tool` message is a result of the assistant message before it.
    """
    content: str
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str = ""
    """A `tool` message with none, such as the result of a tag, is sent in the user's role."""
    images: tuple[Image, ...] = ()
    reasoning: str = ""
    """With `tool_calls`: what `Finished` gave."""


def one_system(messages: Sequence[Message]) -> list[Message]:
    """Some chat templates allow only one system message."""
    text, before = "", ""
    for part in (message for message in messages if message.role in SYSTEM_ROLES):
        is_paragraph = text and part.content and "insert" not in (before, part.role)
        text, before = text + ("\n\n" if is_paragraph else "") + part.content, part.role
    rest = [message for message in messages if message.role not in SYSTEM_ROLES]
    return [Message("system", text), *rest] if text else rest


@dataclass(frozen=True, slots=True)
class Text:
    """The next piece of what a person may read. Never empty, and never reasoning."""

    text: str


@dataclass(frozen=True, slots=True)
class Finished:
    """The last event of a call that succeeded."""

    reason: str
    """`stop`, `tool_calls`, or `length` when the model ran out of tokens."""
    reasoning: str = ""
    """After tool calls, what the provider needs back with them, such as signatures. Only the client reads it."""
    images_unseen: bool = False


Event = Text | ToolCall | Finished


@dataclass(frozen=True)
class ModelRequest:
    model: str
    profile: Profile
    messages: Sequence[Message]
    """They fit the window, and have only the roles that every API knows."""
    fixed_tokens: int
    """Of the instructions and the tools, which are never cut."""
    output_tokens: int
    temperature: float | None
    tools: Sequence[Tool]
    tool_choice: str | None
    shape: type[BaseModel] | None

    @property
    def has_images(self) -> bool:
        return any(message.images for message in self.messages)
