"""The parts of a streamed chunk that Kibitz reads."""

from collections.abc import Iterable, Iterator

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


class Delta(BaseModel):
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
    delta: Delta | None = None
    finish_reason: str | None = None


class ReportedTokens(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Chunk(BaseModel):
    """Stands in for the SDK's type, which checks nothing and is slower to build."""

    choices: list[ChunkChoice] | None = None
    usage: ReportedTokens | None = None
    error: JsonValue = None

    @property
    def plain_text(self) -> str:
        """Its text, if it says nothing else."""
        if self.usage or self.error or not self.choices or self.choices[0].finish_reason:
            return ""
        delta = self.choices[0].delta
        if not delta or delta.tool_calls or delta.refusal or delta.reasoning_details or delta.thoughts:
            return ""
        return delta.text


def joined(chunks: Iterable[Chunk], *, is_first: bool) -> Iterator[Chunk]:
    """Makes one of each run of plain text, which then crosses the services once. A reply's first words go alone."""
    run: list[str] = []
    try:
        for chunk in chunks:
            text = chunk.plain_text
            if text and not is_first:
                run.append(text)
                continue
            is_first = is_first and not text
            yield from _as_chunk(run)
            yield chunk
    except ValueError:
        yield from _as_chunk(run)
        raise
    yield from _as_chunk(run)


def _as_chunk(run: list[str]) -> Iterator[Chunk]:
    if text := "".join(run):
        run.clear()
        yield Chunk(choices=[ChunkChoice(delta=Delta(content=text))])
