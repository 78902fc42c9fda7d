"""Access control and body limits. Both are checked before any of the body is read."""

import re
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack
from typing import Any, ClassVar

from fastapi import Request, Response
from fastapi.routing import APIRoute
from starlette.routing import Match
from starlette.types import ASGIApp, Receive, Scope, Send

from kibitz.gateway.auth import OPEN, Access, Browsers, Trust, admit, require
from kibitz.gateway.http.bodies import MEBIBYTE, limit_body
from kibitz.gateway.http.errors import error_response
from kibitz.shared.platform.errors import KibitzError, NotFoundError
from kibitz.shared.platform.settings import Settings
from kibitz.shared.platform.workers.fair_queue import FairQueue

# Any path that is in neither table takes an admin key.
_BY_PATH = {
    # The pages are empty until they have called the routes behind them.
    **dict.fromkeys(("/healthz", "/readyz", "/openapi.json", "/", "/embed", "/widget.js", "/owner"), OPEN),
    # No label names a person.
    "/metrics": Access(Trust.CLIENT, Browsers.OWN_PAGES),
    "/v1/handoffs": Access(Trust.STAFF),
}
_BY_PREFIX = {
    "/static/": OPEN,
    # The signature takes the place of a key.
    "/v1/links/": OPEN,
    "/v1/handoffs/": Access(Trust.STAFF),
    "/v1/": Access(Trust.CLIENT),
    "/web/": Access(Trust.PUBLIC, Browsers.OWN_PAGES),
    "/owner/api/inbox/": Access(Trust.STAFF, Browsers.OWN_PAGES),
    "/owner/api/": Access(Trust.OWNER, Browsers.OWN_PAGES),
}
# Their routes ask a caller with no key whether the agent is public.
_FOR_OTHER_AGENTS = re.compile(r"/v1/agents/[^/]+/mcp|/\.well-known/ucp")
_TRUST = "kibitz.trust"


class AccessMiddleware:
    """Checks access before the router, so that no route or mounted app can be left out."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
            # Unless it is told otherwise, nginx rewrites Host and adds no header, but it speaks HTTP/1.0.
            is_relayed = scope.get("http_version") == "1.0"
            try:
                scope[_TRUST] = admit(self._settings, _access_to(scope["path"]), headers, is_relayed=is_relayed)
            except KibitzError as error:
                # A mistyped base URL must not look like a wrong key.
                exists = any(route.matches(scope)[0] is not Match.NONE for route in scope["app"].routes)
                return await error_response(error if exists else NotFoundError("Not Found"))(scope, receive, send)
        return await self._app(scope, receive, send)


def _access_to(path: str) -> Access:
    if _FOR_OTHER_AGENTS.fullmatch(path):
        return Access(Trust.PUBLIC)
    return _BY_PATH.get(path) or next((each for start, each in _BY_PREFIX.items() if path.startswith(start)), Access())


def trust_of(request: Request) -> Trust:
    trust: Trust = request.scope[_TRUST]
    return trust


class LimitedRoute(APIRoute):
    """A route whose body has a limit."""

    max_body_bytes: ClassVar[int] = MEBIBYTE

    async def admit(self, request: Request) -> None:
        """A subclass checks here what it requires beyond the rule for its path."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle, large_bodies = super().get_route_handler(), FairQueue(1)

        async def guarded(request: Request) -> Response:
            await self.admit(request)
            async with AsyncExitStack() as until_answered:
                return await handle(limit_body(request, self.max_body_bytes, large_bodies, until_answered))

        return guarded


class AdminRoute(LimitedRoute):
    max_body_bytes = 256 * MEBIBYTE

    async def admit(self, request: Request) -> None:
        require(Trust.OWNER, trust_of(request))


class UncachedRoute(LimitedRoute):
    """A route behind our own pages, whose responses must not be cached."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def uncached(request: Request) -> Response:
            response = await handle(request)
            # People share these URLs, and a proxy does not know the header that tells them apart.
            response.headers.update({"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"})
            return response

        return uncached
