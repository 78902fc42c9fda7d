"""The parts of a streamed chunk that Kibitz reads."""

from collections.abc import AsyncGenerator, AsyncIterable, Callable
from typing import Any

from pydantic import BaseModel, JsonValue


class FunctionFragment(BaseModel):
    name: str | None = None
    arguments: str | None = None


class ToolCallFragment(BaseModel):
    index: int = 0
    id: str | None = None
    function: FunctionFragment | None = None
    extra_content: JsonValue = None
    """Gemini's thought signature."""


class ContentPart(BaseModel):
    """Of content that comes as a list, as Mistral's does."""

    type: str
    text: str = ""
    thinking: "str | list[ContentPart]" = ""


class ChunkDelta(BaseModel):
    tool_calls: list[ToolCallFragment] | None = None
    content: str | list[ContentPart] | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    reasoning_details: list[dict[str, JsonValue]] | None = None
    """OpenRouter's form of any provider's signed reasoning."""
    output_item: dict[str, JsonValue] | None = None
    """A whole item from the Responses API."""

    @property
    def text(self) -> str:
        return _text_of(self.content or "")

    @property
    def thinking_parts(self) -> str:
        return "".join(_text_of(part.thinking) for part in self.content) if isinstance(self.content, list) else ""

    @property
    def thoughts(self) -> str:
        return self.reasoning_content or self.reasoning or self.thinking_parts

    @property
    def calls_a_tool(self) -> bool:
        functions = (fragment.function for fragment in self.tool_calls or () if fragment.function)
        return any((each.arguments or "").strip() for each in functions)

    @property
    def is_blank(self) -> bool:
        return not (
            any(text and text.strip() for text in (self.text, self.refusal, self.thoughts)) or self.calls_a_tool
        )


def _text_of(content: str | list[ContentPart]) -> str:
    return content if isinstance(content, str) else "".join(part.text for part in content if part.type == "text")


class ChunkChoice(BaseModel):
    delta: ChunkDelta | None = None
    finish_reason: str | None = None


class ReportedTokens(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Chunk(BaseModel):
    choices: list[ChunkChoice] | None = None
    usage: ReportedTokens | None = None
    error: JsonValue = None


async def joined(
    batches: AsyncIterable[list[Any]], plain_text: Callable[[Any], str], read_event: Callable[[Any], Chunk]
) -> AsyncGenerator[Chunk, None]:
    """Makes one chunk of each run of plain text in a batch. A reply's first words go alone, to be shown sooner."""
    is_first = True
    async for batch in batches:
        run = ""
        for event in batch:
            text = plain_text(event)
            if text and not is_first:
                run += text
                continue
            if run:
                yield _text_chunk(run)
            run, is_first = "", is_first and not text
            yield read_event(event)
        if run:
            yield _text_chunk(run)


def _text_chunk(text: str) -> Chunk:
    return Chunk(choices=[ChunkChoice(delta=ChunkDelta(content=text))])
