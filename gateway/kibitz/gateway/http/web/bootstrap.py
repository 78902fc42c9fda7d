"""What the chat page fetches first: its configuration, and who the visitor is."""

import hashlib
import random

from fastapi import APIRouter
from pydantic import BaseModel

from kibitz.gateway.auth import has_keys
from kibitz.gateway.commands.registry import commands_for
from kibitz.gateway.http.web.messages import MAX_ATTACHMENTS
from kibitz.gateway.http.web.visitors import AsBrowser, AsCustomer, PageRoute
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.turns.basket import MAX_QUANTITY, is_shop
from kibitz.shared.agents.turns.handoffs import button
from kibitz.shared.agents.turns.submission import MAX_FILE_BYTES, MAX_MESSAGE_CHARACTERS
from kibitz.shared.models.chat.choice import has_model
from kibitz.shared.platform.errors import ForbiddenError
from kibitz.shared.platform.settings import Settings

router = APIRouter(route_class=PageRoute)


class AgentOnPage(BaseModel):
    name: str
    title: str
    description: str
    greeting: str
    samples: list[str]
    language: str
    image_origins: list[str]
    is_shop: bool
    has_tools: bool
    has_model: bool
    way_back: str
    """The words that end a hand-off."""


class CommandOnPage(BaseModel):
    name: str
    arguments: str
    summary: str


class PageConfig(BaseModel):
    agents: list[AgentOnPage]
    commands: list[CommandOnPage]
    is_owner: bool
    takes_keys: bool
    max_message_characters: int = MAX_MESSAGE_CHARACTERS
    max_file_bytes: int = MAX_FILE_BYTES
    max_quantity: int = MAX_QUANTITY
    max_files: int = MAX_ATTACHMENTS


class VisitorToken(BaseModel):
    token: str


class SignedIn(BaseModel):
    key: str
    """What the browser keeps this customer's drafts and place under."""
    seconds_left: float


@router.get("/customer")
async def signed_in(customer: AsCustomer) -> SignedIn:
    return SignedIn(key=hashlib.sha256(customer.user.encode()).hexdigest()[:16], seconds_left=customer.seconds_left)


@router.get("/config")
async def config(browser: AsBrowser) -> PageConfig:
    settings = browser.site.runtime.settings
    # The page opens with the first, which is the first on the command line.
    places = {name: place for place, name in enumerate(browser.site.context.agent_names)}
    agents = sorted(await browser.agents(), key=lambda agent: places.get(agent.name, len(places)))
    return PageConfig(
        agents=[_on_page(agent, settings) for agent in agents],
        commands=[CommandOnPage.model_validate(each, from_attributes=True) for each in commands_for(creator=False)],
        is_owner=browser.is_owner,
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
        is_shop=is_shop(agent.catalog),
        has_tools=agent.tools is not None,
        has_model=has_model(agent, settings, "reply"),
        way_back=button(agent.language, "assistant"),
    )


@router.post("/visitors")
async def new_visitor(browser: AsBrowser) -> VisitorToken:
    if not await browser.agents():
        raise ForbiddenError("No agent here is public.")
    browser.site.rates.identities_by_address.take(browser.address)
    return VisitorToken(token=await browser.site.new_token())
