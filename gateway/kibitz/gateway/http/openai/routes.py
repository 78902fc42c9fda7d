"""`/v1/models`, with the other routes of the API."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel

from kibitz.gateway.http.context import WithContext
from kibitz.gateway.http.openai import completions, links
from kibitz.gateway.http.openai.responses import routes as responses
from kibitz.shared.agents.agent import Agent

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


def _model(agent: Agent) -> Model:
    return Model(id=agent.name, name=agent.title or agent.name, description=agent.description)


@router.get("/v1/models")
async def list_models(context: WithContext) -> ModelList:
    return ModelList(data=[_model(agent) for agent in await context.agents()])


@router.get("/v1/models/{model}")
async def get_model(model: str, context: WithContext) -> Model:
    return _model(await context.runtime.agents.get(await context.agent(model)))


router.include_router(links.router)
