"""Who is calling from the page, and what they may see. No cookie is involved, so no other site can act as them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.gateway.auth import check_key, has_keys
from kibitz.gateway.http.web.origins import SameOriginRoute
from kibitz.gateway.http.web.rate_limits import address_of
from kibitz.gateway.http.web.site import Site, site_of
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.turns.submission import private_room
from kibitz.shared.platform.errors import ForbiddenError, NotFoundError
from kibitz.shared.platform.workers.processes import Result, TooHeavyError

IDENTITY_HEADER = "Kibitz-Visitor"


class PageRoute(SameOriginRoute):
    """For our own page."""

    async def admit(self, request: Request) -> None:
        # A browser asks our leave before it lets another site send that header, and we never give it.
        if IDENTITY_HEADER not in request.headers:
            raise ForbiddenError("Only Kibitz's own page may call this.")
        await super().admit(request)
        site_of(request).rates.requests_by_address.take(address_of(request))


@dataclass(frozen=True)
class Caller:
    site: Site
    address: str
    has_key: bool
    """Or needs none."""
    is_owner: bool

    async def agents(self) -> list[Agent]:
        directory = self.site.runtime.agents
        served = [await directory.get(ref) for ref in self.site.context.served(await directory.in_service())]
        return [agent for agent in served if self.has_key or agent.web.is_public]

    async def agent_names(self, including: str) -> list[str]:
        """An agent that is not theirs to see is one that does not exist."""
        names = [agent.name for agent in await self.agents()]
        if including not in names:
            raise NotFoundError(f"There is no agent named {including[:200]!r} here.")
        return names


@dataclass(frozen=True)
class Visitor(Caller):
    user: str

    def room(self, agent: str, chat: str) -> Room:
        return private_room(agent, self.user, chat)

    def count_message(self) -> None:
        self.site.rates.messages.take(self.user)
        self.site.rates.messages_by_address.take(self.address)

    async def typesetting(self, work: Callable[[], Result]) -> Result | None:
        """A model can be talked into a reply that is slow to set. That gives None, and costs the visitor its time."""
        rates = self.site.rates
        accounts = (rates.rendering_ms, self.user), (rates.rendering_ms_by_address, self.address)
        async with self.site.runtime.workers.short_jobs.worker(self.user) as worker:
            for rate, who in accounts:
                rate.take(who, 0)
            try:
                return await worker.run(work)
            except TooHeavyError:
                return None
            finally:
                for rate, who in accounts:
                    rate.charge(who, round(worker.seconds_used * 1000))


async def _caller(request: Request) -> Caller:
    site, authorization = site_of(request), request.headers.get("authorization", "")
    # Any other scheme is meant for a proxy in front of us.
    if has_keys(site.runtime.settings) and not authorization.startswith("Bearer "):
        return Caller(site, address_of(request), has_key=False, is_owner=False)
    try:
        check_key(site.runtime.settings, authorization, admin=True)
    except ForbiddenError:
        return Caller(site, address_of(request), has_key=True, is_owner=False)
    return Caller(site, address_of(request), has_key=True, is_owner=True)


AsCaller = Annotated[Caller, Depends(_caller)]


async def _visitor(request: Request, caller: AsCaller) -> Visitor:
    return Visitor(**vars(caller), user=await caller.site.identities.user_of(request.headers[IDENTITY_HEADER]))


AsVisitor = Annotated[Visitor, Depends(_visitor)]
