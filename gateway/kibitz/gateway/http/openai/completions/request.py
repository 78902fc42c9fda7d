"""The body of a request for a completion."""

from typing import Any, Literal, NotRequired

from pydantic import BaseModel, SkipValidation
from typing_extensions import TypedDict

from kibitz.gateway.http.openai.request import AgentRequest, ResponseFormat, TokenLimit
from kibitz.gateway.http.openai.transcript import Transcript


class ChatMessage(TypedDict):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: NotRequired[str | list[dict[str, Any]] | None]


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class CompletionRequest(AgentRequest):
    """Any other field is ignored."""

    messages: SkipValidation[list[ChatMessage]]
    stream_options: StreamOptions | None = None
    n: Literal[1] | None = None
    max_tokens: TokenLimit = None
    max_completion_tokens: TokenLimit = None
    response_format: ResponseFormat | None = None

    @property
    def token_limit(self) -> int:
        return max(self.max_completion_tokens or self.max_tokens or 0, 0)

    @property
    def json_field(self) -> str:
        return "response_format" if self.response_format and self.response_format.type != "text" else ""

    def transcript(self) -> Transcript:
        return Transcript(self.messages)
