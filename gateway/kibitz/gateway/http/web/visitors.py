"""Who is calling from the page, and what they may see. No cookie is involved, so no other site can act as them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.gateway.auth import Trust
from kibitz.gateway.http.access import UncachedRoute, trust_of
from kibitz.gateway.http.web.rate_limits import address_of
from kibitz.gateway.http.web.site import Site, site_of
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.turns.submission import private_room
from kibitz.shared.platform.errors import ForbiddenError, NotFoundError
from kibitz.shared.platform.workers.processes import Result, TooHeavyError

IDENTITY_HEADER = "Kibitz-Visitor"


class PageRoute(UncachedRoute):
    """A route that only our own page may call."""

    async def admit(self, request: Request) -> None:
        # Another site can send that header only after a CORS preflight, which we never grant.
        if IDENTITY_HEADER not in request.headers:
            raise ForbiddenError("Only Kibitz's own page may call this.")
        await super().admit(request)
        site_of(request).rates.requests_by_address.take(address_of(request))


@dataclass(frozen=True)
class Browser:
    site: Site
    address: str
    has_key: bool
    """Also true when no keys are set."""
    is_owner: bool

    async def agents(self) -> list[Agent]:
        directory = self.site.runtime.agents
        served = [await directory.get(ref) for ref in self.site.context.served(await directory.in_service())]
        return [agent for agent in served if self.has_key or agent.web.is_public]

    async def agent_names(self, including: str) -> list[str]:
        """The agents that they may see. Any other name is reported as not existing."""
        names = [agent.name for agent in await self.agents()]
        if including not in names:
            raise NotFoundError(f"There is no agent named {including[:200]!r} here.")
        return names


@dataclass(frozen=True)
class Visitor(Browser):
    user: str

    def room(self, agent: str, chat: str) -> Room:
        return private_room(agent, self.user, chat)

    def count_message(self) -> None:
        self.site.rates.messages.take(self.user)
        self.site.rates.messages_by_address.take(self.address)

    async def render(self, work: Callable[[], Result]) -> Result | None:
        """Runs it in a worker and charges the visitor its time. Gives None if the reply is too slow to render."""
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


async def _browser(request: Request) -> Browser:
    trust = trust_of(request)
    return Browser(site_of(request), address_of(request), has_key=trust >= Trust.CLIENT, is_owner=trust is Trust.OWNER)


AsBrowser = Annotated[Browser, Depends(_browser)]


async def _visitor(request: Request, browser: AsBrowser) -> Visitor:
    return Visitor(**vars(browser), user=await browser.site.identities.user_of(request.headers[IDENTITY_HEADER]))


AsVisitor = Annotated[Visitor, Depends(_visitor)]
