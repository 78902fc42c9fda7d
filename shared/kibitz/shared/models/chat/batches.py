"""Groups a stream's events by arrival, so that tokens which came together cross the services as one."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable
from typing import Any

from kibitz.shared.models.chat.timeouts import AttemptTimeouts

_MOST_AHEAD = 1000


async def in_batches(events: AsyncIterable[Any], timeouts: AttemptTimeouts) -> AsyncGenerator[list[Any], None]:
    """A task reads ahead until it has to wait for the server. Its error is raised after the events before it."""
    batch: list[Any] = []
    arrived, taken = asyncio.Event(), asyncio.Event()

    async def read() -> Exception | None:
        try:
            async for event in events:
                batch.append(event)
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
