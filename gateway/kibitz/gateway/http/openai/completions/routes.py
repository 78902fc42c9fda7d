"""The route that makes a completion."""

from functools import partial

from fastapi import APIRouter, Request, Response

from kibitz.gateway.http.context import GatewayContext, WithContext
from kibitz.gateway.http.openai.completions.request import CompletionRequest
from kibitz.gateway.http.openai.completions.serializer import CompletionSerializer
from kibitz.gateway.http.openai.dispatch import OPENAPI_RESPONSES, answer, history_route
from kibitz.gateway.http.openai.parsed_request import ParsedRequest


async def _complete(parsed: ParsedRequest[CompletionRequest], request: Request, context: GatewayContext) -> Response:
    return await answer(parsed, request, context, partial(CompletionSerializer, parsed.body, context.runtime.clock()))


router = APIRouter(route_class=history_route(CompletionRequest, _complete))


@router.post("/v1/chat/completions", response_class=Response, responses=OPENAPI_RESPONSES)
async def complete_chat(body: CompletionRequest, request: Request, context: WithContext) -> Response:
    """Answers the last message, in the conversation that the messages before it belong to."""
    return await _complete(ParsedRequest.of(body, request.headers), request, context)
