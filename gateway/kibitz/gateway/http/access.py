"""Who gets in, and with how large a body. Both are settled before any of the body is read."""

from collections.abc import Callable, Coroutine
from typing import Any, ClassVar

from fastapi import HTTPException, Request, Response
from fastapi.routing import APIRoute
from starlette.types import Message

from kibitz.gateway.http.context import context_of
from kibitz.shared.errors import ForbiddenError
from kibitz.shared.keys import check_key, has_keys, is_loopback

MEBIBYTE = 1024 * 1024


def _sent_by_browser(request: Request) -> bool:
    if "origin" in request.headers or "sec-fetch-site" in request.headers:
        return True
    # A page whose own name was pointed at loopback sends neither header with a GET.
    return request.headers.get("user-agent", "").startswith("Mozilla/") and not is_loopback(request.url.hostname or "")


def _limited(request: Request, limit: int) -> Request:
    too_large = HTTPException(413, f"The request is too large. The limit is {limit // MEBIBYTE} MiB.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    received = 0

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise too_large
        return message

    return Request(request.scope, receive)


class ClientRoute(APIRoute):
    """For a trusted client, which names the user."""

    admin: ClassVar[bool] = False
    max_body_bytes: ClassVar[int] = MEBIBYTE

    async def admit(self, request: Request) -> None:
        settings = context_of(request).runtime.settings
        if not has_keys(settings) and _sent_by_browser(request):
            raise ForbiddenError("With no keys set, a web page may not call this API. Set KIBITZ_API_KEYS.")
        check_key(settings, request.headers.get("authorization", ""), admin=self.admin)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            await self.admit(request)
            return await handle(_limited(request, self.max_body_bytes))

        return guarded


class AdminRoute(ClientRoute):
    admin = True
    max_body_bytes = 256 * MEBIBYTE
