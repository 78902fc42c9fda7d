"""Who may look behind the scenes. No cookie is involved, so no other site can act as the owner."""

from collections.abc import Callable, Coroutine
from typing import Any, ClassVar

from fastapi import Request, Response
from fastapi.routing import APIRoute

from kibitz.gateway.http.context import context_of
from kibitz.gateway.http.web.visitors import check_local
from kibitz.shared.errors import ForbiddenError
from kibitz.shared.keys import check_key, has_keys


class OwnerRoute(APIRoute):
    """It takes an admin key. With no keys set, it is for this machine's programs and Kibitz's own pages."""

    admin: ClassVar[bool] = True

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            settings = context_of(request).runtime.settings
            # "none" is an address that a person typed.
            if request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
                raise ForbiddenError("Another site may not call this.")
            if not has_keys(settings):
                check_local(request)
            check_key(settings, request.headers.get("authorization", ""), admin=self.admin)
            response = await handle(request)
            response.headers.update({"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"})
            return response

        return guarded


class MetricsRoute(OwnerRoute):
    """Any key will do, for metrics hold nothing of a person's."""

    admin = False
