"""Reads the chunks of one attempt."""

import math
from uuid import uuid4

from kibitz.contracts.stored.v1.message_pb2 import Usage
from kibitz.shared.models.chat import failures
from kibitz.shared.models.chat.chunks import Chunk, ReportedTokens, ToolCallFragment
from kibitz.shared.models.chat.context_window import count_tokens, fractional_tokens, prompt_tokens
from kibitz.shared.models.chat.failures import AttemptError
from kibitz.shared.models.chat.messages import Finished, ModelRequest, ToolCall
from kibitz.shared.models.chat.reasoning import Reasoning, ReasoningFilter
from kibitz.shared.platform.errors import ModelError, ModelUnavailableError

# Stops a server that ignores the length limit, and is far above any tokenizer's average.
_MOST_CHARACTERS_PER_TOKEN = 64
# Estimates err high, and a reply should not end before its limit.
_LEEWAY = 1.25


class Completion:
    def __init__(self, request: ModelRequest, max_tokens: int) -> None:
        """The server's limit has room for reasoning, so text is held to `max_tokens` here. JSON is of no use cut."""
        self.text = ""
        self.was_stopped = False
        self.is_full = False
        self._prompt = request.messages
        self._window = request.profile.served_tokens or request.profile.context_tokens
        self._is_json = bool(request.shape)
        self._max_tokens = max_tokens
        self._continues = request.messages[-1].role == "assistant"
        is_held = request.output_tokens > max_tokens and not request.shape
        self._tokens_left = max_tokens * _LEEWAY if is_held else math.inf
        self._reasoning = Reasoning()
        self.tool_calls: list[ToolCall] = []
        self._call_positions: dict[int, int] = {}
        self._most_characters = request.output_tokens * _MOST_CHARACTERS_PER_TOKEN
        self._filter = ReasoningFilter(mid_reply=self._continues)
        self._generated = ""
        self._refused = False
        self._reason: str | None = None
        self._reported: ReportedTokens | None = None

    def read(self, chunk: Chunk) -> str:
        """Gives the chunk's visible text."""
        self._reported = chunk.usage or self._reported
        if not chunk.choices:
            return ""
        choice, visible = chunk.choices[0], ""
        if delta := choice.delta:
            text = delta.text
            self._generated += delta.thoughts + text
            self._reasoning.add(delta)
            for fragment in delta.tool_calls or []:
                self._join(fragment)
            self._refused |= bool(delta.refusal)
            visible = self._filter.feed(text)
        if len(self._generated) > self._most_characters:
            raise AttemptError(ModelError("The model wrote far past its length limit. Check KIBITZ_MODEL_PROFILE."))
        if choice.finish_reason and not self._reason:
            self._reason = choice.finish_reason
            visible += self._filter.flush()
        weight = fractional_tokens(visible)
        self._tokens_left -= weight
        if self._tokens_left < 0:
            visible = visible[: round(len(visible) * (1 + self._tokens_left / weight))]
            self.is_full, self._reason = True, "length"
            self.tool_calls.clear()
        self.text += visible
        return visible

    def _join(self, fragment: ToolCallFragment) -> None:
        position = self._call_positions.get(fragment.index)
        if position is None or _starts_another(fragment, self.tool_calls[position]):
            position = self._call_positions[fragment.index] = len(self.tool_calls)
            self.tool_calls.append(ToolCall(fragment.id or f"call_{uuid4().hex[:24]}", "", ""))
        if function := fragment.function:
            call, name, arguments = self.tool_calls[position], function.name or "", function.arguments or ""
            self.tool_calls[position] = ToolCall(call.id, call.name or name, call.arguments + arguments)
            self._generated += name + arguments
        if fragment.extra_content:
            self._reasoning.signatures[self.tool_calls[position].id] = fragment.extra_content

    def finish(self, *, images_unseen: bool) -> Finished:
        if self._reason in (None, "error"):
            raise failures.unfinished()
        if self._refused or self._reason == "content_filter":
            raise AttemptError(ModelError("The model declined to answer. Try other words."))
        # Ollama drops the start of a prompt that is too long, and the owner's instructions with it.
        if self._reported and self._reported.prompt_tokens == self._window:
            message = (
                f"The model's server cut the prompt to its window of {self._window:,} tokens. Give it a larger one."
            )
            raise AttemptError(ModelUnavailableError(message))
        if self._is_json and self._reason == "length":
            message = "The model ran out of tokens before its JSON answer was complete."
            raise AttemptError(ModelError(message), needs_room=count_tokens(self.text) < self._max_tokens // 2)
        # A reply that is being continued may have nothing to add.
        if self.text or self.tool_calls or self._continues:
            return Finished(self._reason or "", self._reasoning.to_json() if self.tool_calls else "", images_unseen)
        # Some servers do not show the reasoning that used up the limit.
        if self._generated.strip() or self._reason == "length":
            message = "The model reasoned and gave no answer. Give it a larger window, or choose another KIBITZ_MODEL."
            raise AttemptError(ModelError(message), needs_room=self._reason == "length")
        raise AttemptError(ModelError("The model's answer was empty. Try again, or choose another KIBITZ_MODEL."))

    def add_tokens_to(self, usage: Usage) -> None:
        """Estimates what the server did not report. A request that failed with nothing is taken to cost nothing."""
        reported = self._reported
        if self._generated or self._reason or reported or self.was_stopped:
            usage.input_tokens += (reported and reported.prompt_tokens) or prompt_tokens(self._prompt)
            usage.output_tokens += (reported and reported.completion_tokens) or count_tokens(self._generated)


def _starts_another(fragment: ToolCallFragment, call: ToolCall) -> bool:
    """Some servers give every call the index 0, or none, and some of those give no id either."""
    if fragment.id:
        return fragment.id != call.id
    return bool(fragment.function and fragment.function.name and call.name and call.arguments.endswith("}"))
