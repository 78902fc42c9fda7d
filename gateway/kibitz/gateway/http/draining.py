"""Ends the requests that outlast the drain time with an answer that says to try again."""

import asyncio
import logging
from typing import Any, cast

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kibitz.gateway.http.errors import error_response
from kibitz.gateway.http.sse import error_event
from kibitz.shared.platform.errors import UnavailableError
from kibitz.shared.platform.tasks import cancel

log = logging.getLogger(__name__)

ERROR_EVENTS = "kibitz.error_events"
"""The scope's key for a function that writes an error in the stream's own format."""
_STOPPING = "The server is stopping. Send the request again in a moment."


class DrainMiddleware:
    """Without it, uvicorn logs a traceback for each such request, and answers 500 in plain text."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._running: set[asyncio.Task[Any]] = set()
        self._is_cut = False

    def cut_requests(self) -> None:
        self._is_cut = True
        if self._running:
            log.warning("The drain time is over. Requests that are cut short: %d", len(self._running))
        for task in self._running:
            cancel(task)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start: Message | None = None

        async def send_and_track(message: Message) -> None:
            nonlocal start
            await send(message)
            start = start or message

        self._running.add(task := cast(asyncio.Task[Any], asyncio.current_task()))
        try:
            await self._app(scope, receive, send_and_track)
        except asyncio.CancelledError:
            if not self._is_cut:
                raise
            error = UnavailableError(_STOPPING)
            if start is None:
                await error_response(error)(scope, receive, send)
            # Any other body is left unfinished, so that a part of it is not taken for the whole.
            elif dict(start["headers"]).get(b"content-type", b"").startswith(b"text/event-stream"):
                await send({"type": "http.response.body", "body": scope.get(ERROR_EVENTS, error_event)(error)})
        finally:
            self._running.discard(task)
