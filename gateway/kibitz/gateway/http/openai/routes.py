"""`/v1/models`, with the other routes of the API."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel

from kibitz.contracts.v1.agent_pb2 import AgentRef
from kibitz.gateway.http.context import GatewayContext, WithContext
from kibitz.gateway.http.openai import links
from kibitz.gateway.http.openai.completions import routes as completions
from kibitz.gateway.http.openai.responses import routes as responses

router = APIRouter(tags=["openai"])
router.include_router(completions.router)
router.include_router(responses.router)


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


async def _model(context: GatewayContext, ref: AgentRef) -> Model:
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
