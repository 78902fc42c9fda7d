"""Sends a turn's updates as a completion or a response, for as long as the client is there."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from typing import cast

from fastapi import Request, Response
from starlette.types import Receive, Scope, Send

from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_CANCELLED, TURN_STATUS_FAILED, Turn
from kibitz.gateway.http.context import context_of
from kibitz.gateway.http.errors import error_response
from kibitz.gateway.http.openai.links import files_in_markdown
from kibitz.gateway.http.openai.serializer import Wire
from kibitz.gateway.http.openai.turns import Updates
from kibitz.gateway.turns.client import Delta
from kibitz.shared.agents.turns.notices import OUT_OF_TOKENS, notices_for
from kibitz.shared.agents.turns.resent import FILES_MARK
from kibitz.shared.language.markdown import plain
from kibitz.shared.platform.errors import KibitzError, NotFoundError, UnavailableError
from kibitz.shared.platform.tasks import cancel

_STREAM_HEADERS = [
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"cache-control", b"no-cache"),
    (b"x-accel-buffering", b"no"),
]


class TurnResponse(Response):
    """Starlette watches for a hang-up only while it streams, and then at the price of a task group for each."""

    def __init__(self, updates: Updates, wire: Callable[[Turn, bool], Wire], *, streams: bool, for_owner: bool) -> None:
        super().__init__()
        self._for_owner = for_owner
        self._wire = wire
        self._streams = streams
        self._updates = updates

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def stop_at_hang_up() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            attention.reschedule(0)

        try:
            async with aclosing(self._updates), asyncio.timeout(None) as attention:
                # The status line is the acknowledgement, and only a turn that is stored can be cancelled.
                stored = cast(Turn, await anext(self._updates))
                watching = asyncio.create_task(stop_at_hang_up())
                try:
                    await self._respond(self._wire(stored, self._for_owner), scope, receive, send)
                finally:
                    cancel(watching)
        except TimeoutError:
            if not attention.expired():
                raise

    async def _respond(self, wire: Wire, scope: Scope, receive: Receive, send: Send) -> None:
        if self._streams:
            await self._stream(wire, scope, send)
            return
        try:
            turn = [update async for update in self._updates if isinstance(update, Turn)][-1]
            text = turn.outcome.text + await self._ending(turn, scope)
            response = Response(wire.whole(turn, text), media_type="application/json")
        except KibitzError as error:
            response = error_response(error)
            # The turn has had its attempts, and its tools may have run.
            response.headers["X-Should-Retry"] = "false"
        await response(scope, receive, send)

    async def _stream(self, wire: Wire, scope: Scope, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": _STREAM_HEADERS})
        await send({"type": "http.response.body", "body": wire.first_events(), "more_body": True})
        last = b""
        try:
            async for update in self._updates:
                if not isinstance(update, Delta):
                    ending = await self._ending(update, scope)
                    last = wire.text_event(ending) if ending else b""
                    last += wire.last_events(update, update.outcome.text + ending)
                elif update.restarts:
                    raise UnavailableError("The reply was interrupted, and cannot go on from here. Ask again.")
                else:
                    await send({"type": "http.response.body", "body": wire.text_event(update.text), "more_body": True})
        except KibitzError as error:
            last = wire.error_events(error)
        await send({"type": "http.response.body", "body": last})

    async def _ending(self, turn: Turn, scope: Scope) -> str:
        if turn.status == TURN_STATUS_FAILED:
            raise failure_of(turn, for_owner=self._for_owner)
        if turn.status == TURN_STATUS_CANCELLED:
            raise NotFoundError("The turn was cancelled.")
        return await ending_of(turn, Request(scope))


def failure_of(turn: Turn, *, for_owner: bool) -> KibitzError:
    error = KibitzError.from_failure(turn.outcome.failure)
    # A front end shows the message to the person.
    return error if for_owner else type(error)(turn.outcome.text).with_retry_after(error.retry_after)


async def ending_of(turn: Turn, request: Request) -> str:
    """What follows the reply's own text, for front ends show nothing else."""
    lines = [f"> {plain(notice)}" for notice in notices_for(turn.outcome, owner=False) if notice != OUT_OF_TOKENS]
    if turn.outcome.files or turn.outcome.blocks:
        lines += await files_in_markdown(context_of(request), turn, str(request.base_url))
    return "\n\n".join(["", FILES_MARK, *lines]) if lines else ""
