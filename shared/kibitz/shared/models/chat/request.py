"""One request to a model, whichever API carries it."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from kibitz.shared.models.chat.messages import Message, Tool
from kibitz.shared.models.chat.profiles import Profile

TOOL_MODES = ("auto", "none", "required")
"""Any other `tool_choice` is a tool's name."""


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
