"""Limits the size of a request's body, and spools a large one to disk."""

import asyncio
from contextlib import AsyncExitStack
from tempfile import TemporaryFile
from typing import IO

from fastapi import HTTPException, Request
from starlette.types import Message

from kibitz.shared.platform.workers.fair_queue import FairQueue

MEBIBYTE = 1024 * 1024
LARGE_BYTES = 2 * MEBIBYTE
MAX_SPOOLED_BYTES = 384 * MEBIBYTE
# How long a body may pause, or lag behind the slowest rate. Stalled ones would otherwise fill the spool for good.
STALL_SECONDS = 60
_SLOWEST_BYTES_A_SECOND = 16 * 1024

_BODY = "kibitz.body"
_spooled: dict["LargeBody", int] = {}


class LargeBody:
    """A body that is spooled to disk until it is complete and has the route's one slot.

    So a route has one in memory at a time, and a slow sender holds nobody up. None of it is read until the route asks.
    """

    def __init__(self, request: Request, limit: int, queue: FairQueue, until_answered: AsyncExitStack) -> None:
        self._request = request
        self._limit = limit
        self._queue = queue
        self._held = until_answered
        self._file: IO[bytes] | None = None
        self._has_ended = False

    async def is_large(self) -> bool:
        """Reads the body first, because a chunked one does not state its size."""
        await self._spool()
        return _spooled[self] > LARGE_BYTES

    async def receive(self) -> Message:
        if self._has_ended:
            return await self._request.receive()
        chunk = (await self._spool()).read(MEBIBYTE)
        self._has_ended = len(chunk) < MEBIBYTE
        await asyncio.sleep(0)
        return {"type": "http.request", "body": chunk, "more_body": not self._has_ended}

    async def _spool(self) -> IO[bytes]:
        if self._file is None:
            self._file = self._held.enter_context(TemporaryFile())  # noqa: SIM115
            _spooled[self] = 0
            self._held.callback(_spooled.pop, self)
            try:
                await self._copy_to(self._file)
            except TimeoutError:
                raise HTTPException(408, "The request's body came too slowly. Send it again.") from None
            self._file.seek(0)
            if _spooled[self] > LARGE_BYTES:
                client = self._request.client
                await self._held.enter_async_context(self._queue.slot(client.host if client else ""))
        return self._file

    async def _copy_to(self, file: IO[bytes]) -> None:
        now = asyncio.get_running_loop().time
        began = now()
        async with asyncio.timeout(STALL_SECONDS) as deadline:
            async for chunk in self._request.stream():
                _spooled[self] += len(chunk)
                _check_size(_spooled[self], self._limit)
                if _spooled[self] > LARGE_BYTES and sum(_spooled.values()) > MAX_SPOOLED_BYTES:
                    raise HTTPException(503, "Too many large requests are waiting.", {"Retry-After": "5"})
                file.write(chunk)
                deadline.reschedule(min(now(), began + _spooled[self] / _SLOWEST_BYTES_A_SECOND) + STALL_SECONDS)


def limit_body(request: Request, limit: int, queue: FairQueue, until_answered: AsyncExitStack) -> Request:
    size = int(request.headers.get("content-length", 0))
    _check_size(size, limit)
    if size <= LARGE_BYTES and "transfer-encoding" not in request.headers:
        return request
    body = request.scope[_BODY] = LargeBody(request, limit, queue, until_answered)
    return Request(request.scope, body.receive)


async def has_large_body(request: Request) -> bool:
    body: LargeBody | None = request.scope.get(_BODY)
    return body is not None and await body.is_large()


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPException(413, f"The request is too large. The limit is {limit // MEBIBYTE} MiB.")
