"""What a browser asks for first: the page, what it offers, and an identity."""

import random
from contextlib import suppress

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel

from kibitz.gateway.auth import has_keys
from kibitz.gateway.commands.registry import commands_for
from kibitz.gateway.http.web.messages import MAX_ATTACHMENTS
from kibitz.gateway.http.web.pages import HEADERS, STATIC, page
from kibitz.gateway.http.web.site import site_of
from kibitz.gateway.http.web.visitors import AsCaller, PageRoute
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.turns.submission import MAX_FILE_BYTES, MAX_MESSAGE_CHARACTERS
from kibitz.shared.models.chat.choice import has_model
from kibitz.shared.platform.errors import ForbiddenError, KibitzError
from kibitz.shared.platform.settings import Settings

pages = APIRouter()
router = APIRouter(route_class=PageRoute)

_CHAT_PAGE = STATIC / "chat" / "index.html"


class AgentOnPage(BaseModel):
    name: str
    title: str
    description: str
    greeting: str
    samples: list[str]
    language: str
    image_origins: list[str]
    has_tools: bool
    has_model: bool


class CommandOnPage(BaseModel):
    name: str
    arguments: str
    summary: str


class Offer(BaseModel):
    agents: list[AgentOnPage]
    commands: list[CommandOnPage]
    is_owner: bool
    takes_keys: bool
    max_message_characters: int = MAX_MESSAGE_CHARACTERS
    max_file_bytes: int = MAX_FILE_BYTES
    max_files: int = MAX_ATTACHMENTS


class Identity(BaseModel):
    token: str


@pages.get("/")
async def chat_page(request: Request) -> Response:
    context, images = site_of(request).context, set[str]()
    # The page can explain an outage better than a bare error can.
    with suppress(KibitzError):
        for ref in context.served(await context.runtime.agents.in_service()):
            images.update((await context.runtime.agents.get(ref)).web.images)
    return page(_CHAT_PAGE, images_from=sorted(images))


@pages.get("/embed")
async def embedded_page(agent: str, request: Request) -> Response:
    """An agent that is unknown gets the same answer as one that no site may frame."""
    context = site_of(request).context
    with suppress(KibitzError):
        web = (await context.runtime.agents.get(await context.agent(agent))).web
        return page(_CHAT_PAGE, framed_by=web.origins, images_from=web.images)
    return page(_CHAT_PAGE)


@pages.get("/widget.js")
async def widget() -> Response:
    return FileResponse(STATIC / "widget.js", headers=HEADERS)


@router.get("/offer")
async def offer(caller: AsCaller) -> Offer:
    settings = caller.site.runtime.settings
    # The page opens with the first, which is the first on the command line.
    places = {name: place for place, name in enumerate(caller.site.context.agent_names)}
    agents = sorted(await caller.agents(), key=lambda agent: places.get(agent.name, len(places)))
    return Offer(
        agents=[_on_page(agent, settings) for agent in agents],
        commands=[CommandOnPage.model_validate(each, from_attributes=True) for each in commands_for(creator=False)],
        is_owner=caller.is_owner,
        takes_keys=has_keys(settings),
    )


def _on_page(agent: Agent, settings: Settings) -> AgentOnPage:
    return AgentOnPage(
        name=agent.name,
        title=agent.title or agent.name,
        description=agent.description,
        greeting=random.choice(agent.intro) if agent.intro else agent.description,
        samples=list(agent.samples),
        language=agent.language,
        image_origins=list(agent.web.images),
        has_tools=agent.tools is not None,
        has_model=has_model(agent, settings, "reply"),
    )


@router.post("/visitors")
async def new_visitor(caller: AsCaller) -> Identity:
    if not await caller.agents():
        raise ForbiddenError("No agent here is public.")
    caller.site.rates.identities_by_address.take(caller.address)
    return Identity(token=await caller.site.identities.mint())
