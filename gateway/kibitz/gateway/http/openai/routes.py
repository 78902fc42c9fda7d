"""`/v1/models` and `/v1/chat/completions`."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from kibitz.contracts.v1.common_pb2 import AgentRef
from kibitz.gateway.commands.creators import is_creator
from kibitz.gateway.http.access import ClientRoute
from kibitz.gateway.http.bodies import MEBIBYTE
from kibitz.gateway.http.context import Context, WithContext
from kibitz.gateway.http.openai import links
from kibitz.gateway.http.openai.conversation import converse
from kibitz.gateway.http.openai.errands import is_errand, run_errand
from kibitz.gateway.http.openai.parsing import QuickJsonRoute
from kibitz.gateway.http.openai.request import Caller, CompletionRequest
from kibitz.gateway.http.openai.responding import CompletionResponse
from kibitz.gateway.http.openai.submission import Submission
from kibitz.gateway.http.openai.transcript import Transcript
from kibitz.shared.errors import InvalidInputError
from kibitz.shared.telemetry.spans import context_of


class _HistoryRoute(ClientRoute, QuickJsonRoute):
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
    context.check_served(body.model)
    caller, transcript = Caller.of(body, request.headers), Transcript(body.messages)
    if is_errand(body, transcript, caller):
        updates = run_errand(context.runtime, body, transcript, caller)
    elif body.wants_json:
        raise InvalidInputError("An agent replies in Markdown, so `response_format` must be `text`.")
    else:
        updates = await converse(context, Submission(body, transcript, caller), caller, context_of(request.headers))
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
