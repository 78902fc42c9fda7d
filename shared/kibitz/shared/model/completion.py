"""Reads the chunks of one attempt."""

from uuid import uuid4

from kibitz.contracts.v1.common_pb2 import Usage
from kibitz.shared.errors import ModelError
from kibitz.shared.model import failures
from kibitz.shared.model.budget import count_tokens, prompt_tokens
from kibitz.shared.model.chunks import Chunk, Tokens, ToolCallFragment
from kibitz.shared.model.failures import AttemptError
from kibitz.shared.model.messages import Finished, Message, ToolCall
from kibitz.shared.model.reasoning import ReasoningFilter

# Stops a server that ignores the length limit, and is far above any tokenizer's average.
_MOST_CHARACTERS_PER_TOKEN = 64


class Completion:
    def __init__(self, prompt: list[Message], max_tokens: int) -> None:
        self.text = ""
        self.was_stopped = False
        self._prompt = prompt
        self._continues = prompt[-1].role == "assistant"
        self.tool_calls: list[ToolCall] = []
        self._call_positions: dict[int, int] = {}
        self._most_characters = max_tokens * _MOST_CHARACTERS_PER_TOKEN
        self._filter = ReasoningFilter(mid_reply=self._continues)
        self._generated = ""
        self._refused = False
        self._reason: str | None = None
        self._reported: Tokens | None = None

    def read(self, chunk: Chunk) -> str:
        """Gives the chunk's visible text."""
        self._reported = chunk.usage or self._reported
        if not chunk.choices:
            return ""
        choice, visible = chunk.choices[0], ""
        if delta := choice.delta:
            self._generated += (delta.reasoning or delta.reasoning_content or "") + (delta.content or "")
            for fragment in delta.tool_calls or []:
                self._join(fragment)
            self._refused |= bool(delta.refusal)
            visible = self._filter.feed(delta.content or "")
        if len(self._generated) > self._most_characters:
            raise AttemptError(ModelError("The model wrote far past its length limit. Check KIBITZ_MODEL_PROFILE."))
        if choice.finish_reason and not self._reason:
            self._reason = choice.finish_reason
            visible += self._filter.flush()
        self.text += visible
        return visible

    def _join(self, fragment: ToolCallFragment) -> None:
        position = self._call_positions.get(fragment.index)
        # Some servers give every call the index 0.
        if position is None or (fragment.id and fragment.id != self.tool_calls[position].id):
            position = self._call_positions[fragment.index] = len(self.tool_calls)
            self.tool_calls.append(ToolCall(fragment.id or f"call_{uuid4().hex[:24]}", "", ""))
        if function := fragment.function:
            call, name, arguments = self.tool_calls[position], function.name or "", function.arguments or ""
            self.tool_calls[position] = ToolCall(call.id, call.name or name, call.arguments + arguments)
            self._generated += name + arguments

    def finish(self) -> Finished:
        if self._reason in (None, "error"):
            raise failures.unfinished()
        if self._refused or self._reason == "content_filter":
            raise AttemptError(ModelError("The model declined to answer. Try other words."))
        # A reply that is being continued may have nothing to add.
        if self.text or self.tool_calls or self._continues:
            return Finished(self._reason or "")
        if self._generated.strip():
            message = "The model reasoned and gave no answer. Set KIBITZ_MODEL_PROFILE=thinking to give it more room."
            raise AttemptError(ModelError(message))
        raise AttemptError(ModelError("The model's answer was empty. Try again, or choose another KIBITZ_MODEL."))

    def add_tokens_to(self, usage: Usage) -> None:
        """Estimates what the server did not report. A request that failed with nothing is taken to cost nothing."""
        reported = self._reported
        if self._generated or self._reason or reported or self.was_stopped:
            usage.input_tokens += (reported and reported.prompt_tokens) or prompt_tokens(self._prompt)
            usage.output_tokens += (reported and reported.completion_tokens) or count_tokens(self._generated)
