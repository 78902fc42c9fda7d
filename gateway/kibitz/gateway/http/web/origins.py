"""What the routes behind our own pages share: no other site may call them, and nothing may keep their answers."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response

from kibitz.gateway.http.access import ClientRoute
from kibitz.gateway.http.context import context_of
from kibitz.shared.errors import ForbiddenError
from kibitz.shared.keys import has_keys, is_loopback

_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")


class SameOriginRoute(ClientRoute):
    """It asks for no key. That is left to its subclasses."""

    async def admit(self, request: Request) -> None:
        # "none" is an address that a person typed.
        if request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            raise ForbiddenError("Another site may not call this.")
        if not has_keys(context_of(request).runtime.settings) and not _is_local(request):
            raise ForbiddenError("With no keys set, the page works only at localhost. Set KIBITZ_ADMIN_KEYS.")

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def uncached(request: Request) -> Response:
            response = await handle(request)
            # People share these addresses, and a proxy does not know the header that tells them apart.
            response.headers.update({"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"})
            return response

        return uncached


def _is_local(request: Request) -> bool:
    """Not another site's page, a name pointed at loopback, or a proxy."""
    own_origin = f"{request.url.scheme}://{request.url.netloc}"
    return (
        is_loopback(request.url.hostname or "")
        and request.headers.get("origin", own_origin) == own_origin
        and not any(header in request.headers for header in _PROXY_HEADERS)
    )
