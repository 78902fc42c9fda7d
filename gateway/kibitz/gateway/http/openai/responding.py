"""Sends a turn's updates as a completion, for as long as the client is there."""

import asyncio
from contextlib import aclosing
from typing import cast

from fastapi import Request, Response
from starlette.types import Receive, Scope, Send

from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_CANCELLED, TURN_STATUS_FAILED, Turn
from kibitz.gateway.http.errors import error_response
from kibitz.gateway.http.openai.conversation import Updates
from kibitz.gateway.http.openai.links import files_in_markdown
from kibitz.gateway.http.openai.request import CompletionRequest
from kibitz.gateway.http.openai.wire import Completion, error_chunk
from kibitz.shared.errors import KibitzError, NotFoundError, UnavailableError
from kibitz.shared.markdown import plain
from kibitz.shared.runtime import Runtime
from kibitz.shared.tasks import cancel
from kibitz.shared.turns.following import Piece
from kibitz.shared.turns.notices import OUT_OF_TOKENS, notices_for
from kibitz.shared.turns.resent import FILES_MARK

_STREAM_HEADERS = [
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"cache-control", b"no-cache"),
    (b"x-accel-buffering", b"no"),
]


class CompletionResponse(Response):
    """Starlette watches for a hang-up only while it streams, and then at the price of a task group for each."""

    def __init__(self, runtime: Runtime, body: CompletionRequest, updates: Updates, *, for_owner: bool) -> None:
        super().__init__()
        self._for_owner = for_owner
        self._runtime = runtime
        self._model = body.model
        self._streams = bool(body.stream)
        self._with_usage = bool(body.stream_options and body.stream_options.include_usage)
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
                    completion = Completion(self._model, stored, self._runtime.clock(), for_owner=self._for_owner)
                    await self._respond(completion, scope, receive, send)
                finally:
                    cancel(watching)
        except TimeoutError:
            if not attention.expired():
                raise

    async def _respond(self, completion: Completion, scope: Scope, receive: Receive, send: Send) -> None:
        if self._streams:
            await self._stream(completion, scope, send)
            return
        try:
            turn = [update async for update in self._updates if isinstance(update, Turn)][-1]
            text = turn.outcome.text + await self._ending(turn, scope)
            response = Response(completion.whole(turn, text), media_type="application/json")
        except KibitzError as error:
            response = error_response(error)
            # The turn has had its attempts, and its tools may have run.
            response.headers["X-Should-Retry"] = "false"
        await response(scope, receive, send)

    async def _stream(self, completion: Completion, scope: Scope, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": _STREAM_HEADERS})
        await send({"type": "http.response.body", "body": completion.first_chunk().encode(), "more_body": True})
        last = ""
        try:
            async for update in self._updates:
                if not isinstance(update, Piece):
                    ending = await self._ending(update, scope)
                    last = completion.text_chunk(ending) if ending else ""
                    last += completion.last_chunks(update, with_usage=self._with_usage)
                elif update.restarts:
                    raise UnavailableError("The reply was interrupted, and cannot go on from here. Ask again.")
                else:
                    chunk = completion.text_chunk(update.text).encode()
                    await send({"type": "http.response.body", "body": chunk, "more_body": True})
        except KibitzError as error:
            last = error_chunk(error)
        await send({"type": "http.response.body", "body": last.encode()})

    async def _ending(self, turn: Turn, scope: Scope) -> str:
        """What follows the reply's own text."""
        if turn.status == TURN_STATUS_FAILED:
            error = KibitzError.from_failure(turn.outcome.failure)
            # A front end shows the message to the person.
            raise error if self._for_owner else type(error)(turn.outcome.text).lasting(error.retry_after)
        if turn.status == TURN_STATUS_CANCELLED:
            raise NotFoundError("The turn was cancelled.")
        # Front ends show nothing but the text.
        lines = [f"> {plain(notice)}" for notice in notices_for(turn.outcome, owner=False) if notice != OUT_OF_TOKENS]
        if turn.outcome.files or turn.outcome.blocks:
            lines += await files_in_markdown(self._runtime, turn, str(Request(scope).base_url))
        return "\n\n".join(["", FILES_MARK, *lines]) if lines else ""
