"""Who is calling from the page, and what they may see. No cookie is involved, so no other site can act as them."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Request, Response

from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.gateway.http.access import ClientRoute
from kibitz.gateway.http.web.rates import address_of
from kibitz.gateway.http.web.site import Site, site_of
from kibitz.shared.agents.agent import Agent
from kibitz.shared.errors import ForbiddenError, NotFoundError
from kibitz.shared.keys import check_key, has_keys, is_loopback
from kibitz.shared.turns.submission import private_room

IDENTITY_HEADER = "Kibitz-Visitor"
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip")


class PageRoute(ClientRoute):
    """For our own page."""

    async def admit(self, request: Request) -> None:
        _check_own_page(request)
        site_of(request).rates.requests_by_address.take(address_of(request))

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def uncached(request: Request) -> Response:
            response = await handle(request)
            # Visitors share these addresses, and a proxy does not know the header that tells them apart.
            response.headers["Cache-Control"] = "no-store"
            return response

        return uncached


def _check_own_page(request: Request) -> None:
    # A browser asks our leave before it lets another site send that header, and we never give it.
    if IDENTITY_HEADER not in request.headers or request.headers.get("sec-fetch-site", "same-origin") != "same-origin":
        raise ForbiddenError("Only Kibitz's own page may call this.")
    if not has_keys(site_of(request).runtime.settings):
        check_local(request)


def check_local(request: Request) -> None:
    """For a server with no keys: refuses another site's page, a name pointed at loopback, and a proxy."""
    own_origin = f"{request.url.scheme}://{request.url.netloc}"
    if (
        not is_loopback(request.url.hostname or "")
        or request.headers.get("origin", own_origin) != own_origin
        or any(header in request.headers for header in _PROXY_HEADERS)
    ):
        raise ForbiddenError("With no keys set, the page works only at localhost. Set KIBITZ_ADMIN_KEYS.")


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
