"""`/v1/models` and `/v1/chat/completions`."""

from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, Literal

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel
from starlette.datastructures import Headers

from kibitz.contracts.v1.common_pb2 import AgentRef
from kibitz.gateway.commands.creators import is_creator
from kibitz.gateway.http.access import ClientRoute
from kibitz.gateway.http.bodies import MEBIBYTE, has_large_body
from kibitz.gateway.http.context import Context, WithContext, context_of
from kibitz.gateway.http.openai import links
from kibitz.gateway.http.openai.conversation import converse
from kibitz.gateway.http.openai.errands import run_errand
from kibitz.gateway.http.openai.parsing import QuickJsonRoute
from kibitz.gateway.http.openai.question import Question, question_in
from kibitz.gateway.http.openai.request import CompletionRequest
from kibitz.gateway.http.openai.responding import CompletionResponse
from kibitz.gateway.http.openai.transcript import Transcript
from kibitz.shared.errors import TooLargeError
from kibitz.shared.telemetry import spans
from kibitz.shared.workers.pools import BATCHES
from kibitz.shared.workers.processes import TooHeavyError


class _LongHistoryRoute(QuickJsonRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def unless_long(request: Request) -> Response:
            is_json = request.headers.get("content-type", "").startswith("application/json")
            if not (self.body_field and is_json and await has_large_body(request)):
                return await handle(request)
            context = context_of(request)
            reading = partial(question_in, Headers(raw=request.headers.raw))
            try:
                async with context.runtime.workers.short_jobs.worker(BATCHES) as worker:
                    question = await worker.run_on(reading, request.stream())
            except TooHeavyError as error:
                raise TooLargeError(f"The request is too large: reading it {error}.") from None
            return await _answer(question, request, context)

        return unless_long


class _HistoryRoute(ClientRoute, _LongHistoryRoute):
    max_body_bytes = 64 * MEBIBYTE


router = APIRouter(route_class=_HistoryRoute, tags=["openai"])


class Model(BaseModel):
    id: str
    object: Literal["model"] = "model"
    created: int = 0
    owned_by: str = "kibitz"
    name: str
    description: str


class ModelList(BaseModel):
    object: Literal["list"] = "list"
    data: list[Model]


@router.post(
    "/v1/chat/completions",
    response_class=Response,
    responses={200: {"content": {"application/json": {}, "text/event-stream": {}}}},
)
async def complete_chat(body: CompletionRequest, request: Request, context: WithContext) -> Response:
    """Answers the last message, in the conversation that the messages before it belong to."""
    return await _answer(Question.of(body, request.headers), request, context)


async def _answer(question: Question, request: Request, context: Context) -> Response:
    body, caller = question.body, question.caller
    context.check_served(body.model)
    if isinstance(question.subject, Transcript):
        updates = run_errand(context.runtime, body, question.subject, caller)
    else:
        updates = await converse(context, question.subject, caller, spans.context_of(request.headers))
    # Not by the key, which a front end uses for all of its people.
    for_owner = is_creator(context.runtime.settings, caller.user)
    return CompletionResponse(context.runtime, body, updates, for_owner=for_owner)


async def _model(context: Context, ref: AgentRef) -> Model:
    agent = await context.runtime.agents.get(ref)
    return Model(id=agent.name, name=agent.title or agent.name, description=agent.description)


@router.get("/v1/models")
async def list_models(context: WithContext) -> ModelList:
    refs = context.served(await context.runtime.agents.in_service())
    return ModelList(data=[await _model(context, ref) for ref in refs])


@router.get("/v1/models/{model}")
async def get_model(model: str, context: WithContext) -> Model:
    return await _model(context, await context.agent(model))


router.include_router(links.router)
