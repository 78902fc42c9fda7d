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


class Delta(BaseModel):
    tool_calls: list[ToolCallFragment] | None = None
    content: str | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None

    @property
    def calls_a_tool(self) -> bool:
        functions = (fragment.function for fragment in self.tool_calls or () if fragment.function)
        return any((each.arguments or "").strip() for each in functions)

    @property
    def is_blank(self) -> bool:
        texts = self.content, self.refusal, self.reasoning, self.reasoning_content
        return not (any(text and text.strip() for text in texts) or self.calls_a_tool)


class Choice(BaseModel):
    delta: Delta | None = None
    finish_reason: str | None = None


class Tokens(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Chunk(BaseModel):
    """Stands in for the SDK's type, which checks nothing and is slower to build."""

    choices: list[Choice] | None = None
    usage: Tokens | None = None
    error: JsonValue = None

    @property
    def plain_text(self) -> str:
        """Its text, if it says nothing else."""
        if self.usage or self.error or not self.choices or self.choices[0].finish_reason:
            return ""
        delta = self.choices[0].delta
        if not delta or delta.tool_calls or delta.refusal or delta.reasoning or delta.reasoning_content:
            return ""
        return delta.content or ""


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
        yield Chunk(choices=[Choice(delta=Delta(content=text))])
