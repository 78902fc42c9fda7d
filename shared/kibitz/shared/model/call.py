"""One call to a model: its request, and how the request changes after a failure."""

import json
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel

from kibitz.shared.model import json_output, wire
from kibitz.shared.model.budget import count_tokens, fit, prompt_tokens
from kibitz.shared.model.choice import Choice
from kibitz.shared.model.failures import AttemptError, Remedy
from kibitz.shared.model.messages import Message, Tool
from kibitz.shared.model.profiles import JsonMode, Profile

_RETRY_SECONDS = (0.1, 0.4)
_LONGEST_WAIT_SECONDS = 3
_SHORTENINGS = 2
_UNSEEN_IMAGE = "\n[An image is attached, and this model cannot see images.]"


@dataclass
class Call:
    choice: Choice
    messages: list[Message]
    max_tokens: int
    temperature: float | None
    tools: Sequence[Tool] = ()
    tool_choice: str | None = None
    shape: type[BaseModel] | None = None
    json_mode: JsonMode = "schema"
    retries: int = 0
    shortenings: int = 0
    dropped_tools: bool = False

    @property
    def profile(self) -> Profile:
        return self.choice.profile

    @property
    def output_tokens(self) -> int:
        return self.profile.output_tokens(self.max_tokens)

    def prompt(self) -> list[Message]:
        messages = self.messages if self.profile.sees_images else list(map(_without_images, self.messages))
        if self.shape and self.json_mode != "schema":
            messages = json_output.with_schema(messages, self.shape)
        tool_tokens = sum(count_tokens(json.dumps(wire.tool_json(tool))) for tool in self.tools)
        room = min(self.profile.context_tokens - self.output_tokens - tool_tokens, prompt_tokens(messages))
        return fit(messages, room // 2**self.shortenings)

    def body(self, prompt: list[Message]) -> dict[str, Any]:
        body = {
            "model": self.choice.model,
            "messages": [wire.message_json(message) for message in prompt],
            "tools": [wire.tool_json(tool) for tool in self.tools] or None,
            "tool_choice": wire.tool_choice_json(self.tool_choice) if self.tools and self.tool_choice else None,
            "stream": True,
            "stream_options": {"include_usage": True} if self.profile.reports_usage else None,
            self.profile.length_parameter: self.output_tokens,
            "temperature": self.temperature if self.profile.takes_temperature else None,
            "reasoning_effort": self.profile.reasoning_effort,
            "response_format": json_output.response_format(self.shape, self.json_mode) if self.shape else None,
        }
        if self.profile.prefills and prompt[-1].role == "assistant":
            body |= {"continue_final_message": True, "add_generation_prompt": False}
        return {name: value for name, value in body.items() if value is not None}

    def recover(self, failure: AttemptError) -> float | None:
        """Gets ready for another attempt, and gives the seconds to wait first; None when no attempt would help."""
        match failure.remedy:
            case Remedy.RETRY if self.retries < len(_RETRY_SECONDS) and failure.retry_after <= _LONGEST_WAIT_SECONDS:
                self.retries += 1
                return max(failure.retry_after, _RETRY_SECONDS[self.retries - 1] * random.uniform(0.5, 1))
            case Remedy.SHORTER_PROMPT if self.shortenings < _SHORTENINGS:
                self.shortenings += 1
                return 0
            case Remedy.SIMPLER_REQUEST if self.shape and self.json_mode == "schema":
                self.json_mode = "object"
                return 0
            case Remedy.SIMPLER_REQUEST if self.tools and all(tool.is_optional for tool in self.tools):
                self.tools, self.dropped_tools = (), True
                return 0
        return None


def _without_images(message: Message) -> Message:
    return replace(message, content=message.content + _UNSEEN_IMAGE, images=()) if message.images else message
