"""`/v1/chat/completions`: its request, its answer as OpenAI writes it, and its route."""

import uuid
from functools import partial
from typing import Any, Literal, NotRequired

from fastapi import APIRouter, Request, Response
from fastapi.sse import format_sse_event
from pydantic import BaseModel, SkipValidation
from typing_extensions import TypedDict

from kibitz.contracts.v1.turn_pb2 import Turn
from kibitz.gateway.http.context import GatewayContext, WithContext
from kibitz.gateway.http.errors import error_body
from kibitz.gateway.http.openai.annotations import completion_annotations
from kibitz.gateway.http.openai.dispatch import OPENAPI_RESPONSES, answer
from kibitz.gateway.http.openai.parsed_request import ParsedRequest, history_route
from kibitz.gateway.http.openai.request import AgentRequest, ResponseFormat, TokenLimit
from kibitz.gateway.http.openai.transcript import Transcript
from kibitz.gateway.http.openai.turn_response import kibitz_field, to_json
from kibitz.shared.agents.turns.notices import OUT_OF_TOKENS
from kibitz.shared.platform.errors import KibitzError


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


class CompletionSerializer:
    def __init__(self, body: CompletionRequest, now: float, turn: Turn, for_owner: bool) -> None:
        self._for_owner = for_owner
        self._with_usage = bool(body.stream_options and body.stream_options.include_usage)
        self._identity = {"id": f"chatcmpl-{turn.id or uuid.uuid4().hex}", "created": int(now), "model": body.model}
        self._opening = f"{to_json({**self._identity, 'object': 'chat.completion.chunk'})[:-1]},"

    def whole(self, turn: Turn, text: str) -> bytes:
        message = {"role": "assistant", "content": text, "refusal": None, **completion_annotations(turn.outcome)}
        choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": _finish_reason(turn)}
        fields = {"object": "chat.completion", "choices": [choice], "usage": _usage(turn)}
        return to_json(self._identity | fields | {"kibitz": kibitz_field(turn, for_owner=self._for_owner)}).encode()

    def first_events(self) -> bytes:
        return self._chunk(choices=[{"index": 0, "delta": {"role": "assistant", "content": ""}, "finish_reason": None}])

    def text_event(self, text: str) -> bytes:
        choices = f'"choices":[{{"index":0,"delta":{{"content":{to_json(text)}}},"finish_reason":null}}]}}'
        return format_sse_event(data_str=self._opening + choices)

    def last_events(self, turn: Turn, text: str) -> bytes:
        choice = {"index": 0, "delta": completion_annotations(turn.outcome), "finish_reason": _finish_reason(turn)}
        finish = self._chunk(choices=[choice], kibitz=kibitz_field(turn, for_owner=self._for_owner))
        usage = self._chunk(choices=[], usage=_usage(turn)) if self._with_usage else b""
        return finish + usage + format_sse_event(data_str="[DONE]")

    def error_events(self, error: KibitzError) -> bytes:
        return format_sse_event(data_str=error_body(error).model_dump_json())

    def _chunk(self, **fields: Any) -> bytes:
        return format_sse_event(data_str=self._opening + to_json(fields)[1:])


def _finish_reason(turn: Turn) -> str:
    return "length" if OUT_OF_TOKENS in turn.outcome.notices else "stop"


def _usage(turn: Turn) -> dict[str, int]:
    read, written = turn.outcome.usage.input_tokens, turn.outcome.usage.output_tokens
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


async def _complete(parsed: ParsedRequest[CompletionRequest], request: Request, context: GatewayContext) -> Response:
    return await answer(parsed, request, context, partial(CompletionSerializer, parsed.body, context.runtime.clock()))


router = APIRouter(route_class=history_route(CompletionRequest, _complete))


@router.post("/v1/chat/completions", response_class=Response, responses=OPENAPI_RESPONSES)
async def complete_chat(body: CompletionRequest, request: Request, context: WithContext) -> Response:
    """Answers the last message, in the conversation that the messages before it belong to."""
    return await _complete(ParsedRequest.of(body, request.headers), request, context)
