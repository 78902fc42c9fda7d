"""Reads a model's server-sent events in batches, so that tokens which came together cross the services as one."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Any

import aiohttp
import httpx2
from pydantic_core import from_json

from kibitz.shared.models.chat.timeouts import AttemptTimeouts

_MOST_AHEAD = 1000
_DRAIN_SECONDS = 0.1


async def event_batches(response: httpx2.Response, timeouts: AttemptTimeouts) -> AsyncGenerator[list[Any], None]:
    """A task reads ahead until it has to wait for the server. Its error is raised after the events before it."""
    response.headers["content-type"] = "text/event-stream"  # Not every server labels its stream.
    # The SDK's own stream would fail on a keep-alive event with no data.
    events = aiter(httpx2.EventSource(response, max_event_size=None))
    batch: list[Any] = []
    arrived, taken = asyncio.Event(), asyncio.Event()

    async def read() -> Exception | None:
        try:
            async for event in events:
                if (data := event.data.strip()) == "[DONE]":
                    # Read to its end, the connection can be used again.
                    with suppress(TimeoutError, httpx2.TransportError, aiohttp.ClientError):
                        async with asyncio.timeout(_DRAIN_SECONDS):
                            await anext(events, None)
                    break
                if data:
                    batch.append(from_json(data))
                    arrived.set()
                if len(batch) >= _MOST_AHEAD:
                    taken.clear()
                    await taken.wait()
        except Exception as error:
            return error
        finally:
            arrived.set()
        return None

    reader = asyncio.create_task(read())
    try:
        while batch or not reader.done():
            async with timeouts.waiting():
                await arrived.wait()
            arrived.clear()
            ready, batch = batch, []
            taken.set()
            yield ready
    finally:
        if reader.cancel():
            await asyncio.wait([reader])
    if error := reader.result():
        raise error
