"""A model's reasoning: kept out of its text, and collected for the providers that need it back."""

from typing import Any, Self

from pydantic import BaseModel

from kibitz.shared.models.chat.chunks import ChunkDelta

_OPEN, _CLOSE = "<think>", "</think>"


class Reasoning(BaseModel):
    """What came with a reply's tool calls. It goes back in the form that it came in."""

    fields: dict[str, str] = {}
    """Text by the name of its field in the message."""
    details: list[dict[str, Any]] = []
    thinking_parts: str = ""
    signatures: dict[str, Any] = {}
    """By the id of the tool call."""
    output_items: list[dict[str, Any]] = []

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls.model_validate_json(text) if text else cls()

    def to_json(self) -> str:
        if self.output_items:
            self.fields.clear()
        return self.model_dump_json(exclude_defaults=True).removeprefix("{}")

    @property
    def message_fields(self) -> dict[str, Any]:
        return {"reasoning_details": self.details} if self.details else dict(self.fields)

    def add(self, delta: ChunkDelta) -> None:
        for name, text in (("reasoning_content", delta.reasoning_content), ("reasoning", delta.reasoning)):
            if text:
                self.fields[name] = self.fields.get(name, "") + text
        for detail in delta.reasoning_details or ():
            self._add_detail(detail)
        self.thinking_parts += delta.thinking_parts
        if delta.output_item:
            self.output_items.append(delta.output_item)

    def _add_detail(self, detail: dict[str, Any]) -> None:
        """A signature holds only for the whole text, which is streamed in fragments."""
        key = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(str(detail.get("type")))
        last = self.details[-1] if self.details else {}
        if key and all(last.get(name) == detail.get(name) for name in ("type", "index")):
            text = f"{last.get(key) or ''}{detail.get(key) or ''}"
            last |= {name: value for name, value in detail.items() if value} | {key: text}
        else:
            self.details.append(dict(detail))


class ReasoningFilter:
    """Drops `<think>` blocks and the blank space that opens a reply, wherever the chunks are split."""

    def __init__(self, *, mid_reply: bool) -> None:
        self._held = ""
        self._thinking = False
        self._started = mid_reply

    def feed(self, chunk: str) -> str:
        rest, visible = self._held + chunk, ""
        while True:
            tag = _CLOSE if self._thinking else _OPEN
            before, found, after = rest.partition(tag)
            if not found:
                break
            visible += "" if self._thinking else before
            rest, self._thinking = after, not self._thinking

        last_bracket = rest.rfind("<")
        self._held = rest[last_bracket:] if last_bracket >= 0 and tag.startswith(rest[last_bracket:]) else ""
        if not self._thinking:
            visible += rest.removesuffix(self._held)
        if not self._started:
            visible = visible.lstrip()
            self._started = bool(visible)
        return visible

    def flush(self) -> str:
        """What looked like the start of a tag, and was not."""
        return "" if self._thinking else self._held
