"""What the routes behind our own pages share."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response

from kibitz.gateway.http.access import ClientRoute


class SameOriginRoute(ClientRoute):
    """Nothing may keep its answers."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def uncached(request: Request) -> Response:
            response = await handle(request)
            # People share these addresses, and a proxy does not know the header that tells them apart.
            response.headers.update({"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"})
            return response

        return uncached
