"""The parts of a streamed chunk that Kibitz reads."""

from pydantic import BaseModel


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
