"""`/v1/chat/completions`."""

from functools import partial

from fastapi import APIRouter, Request, Response

from kibitz.gateway.http.context import Context, WithContext
from kibitz.gateway.http.openai.completions.request import CompletionRequest
from kibitz.gateway.http.openai.completions.serializer import CompletionWire
from kibitz.gateway.http.openai.dispatch import ANSWERS, answer, history_route
from kibitz.gateway.http.openai.parsed_request import Question


async def _complete(question: Question[CompletionRequest], request: Request, context: Context) -> Response:
    return await answer(question, request, context, partial(CompletionWire, question.body, context.runtime.clock()))


router = APIRouter(route_class=history_route(CompletionRequest, _complete))


@router.post("/v1/chat/completions", response_class=Response, responses=ANSWERS)
async def complete_chat(body: CompletionRequest, request: Request, context: WithContext) -> Response:
    """Answers the last message, in the conversation that the messages before it belong to."""
    return await _complete(Question.of(body, request.headers), request, context)
