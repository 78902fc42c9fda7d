"""`kibitz` with a library in the place of one hand-written part: `python -m benchmarks.speed.variants NAME serve ...`.

Each library is used in the cheapest way that its public interface allows.
"""

import asyncio
import sys
from collections.abc import AsyncGenerator, Callable
from typing import Any

import httpx2
import openai

from kibitz.cli.main import app
from kibitz.shared.models.chat import chat_api
from kibitz.shared.models.chat.chunks import Chunk
from kibitz.shared.models.chat.endpoint import ChatEndpoint
from kibitz.shared.models.chat.timeouts import AttemptTimeouts
from kibitz.shared.platform.database.prepared import Prepared


def execute_with_sqlalchemy() -> None:
    """Statements are still built once, so SQLAlchemy finds each in its cache of compiled ones."""
    Prepared.all = lambda self, connection, /, **values: connection.execute(self._on_sqlite, values).all()
    Prepared.run = lambda self, connection, /, **values: connection.execute(self._on_sqlite, values).rowcount


def parse_streams_with_openai() -> None:
    """The SDK gives plain dictionaries. A task reads ahead, to join the tokens that arrive together."""

    async def events(
        self: ChatEndpoint, response: httpx2.Response, timeouts: AttemptTimeouts
    ) -> AsyncGenerator[list[Any], None]:
        batch: list[Any] = []
        arrived = asyncio.Event()

        async def read() -> None:
            async for event in openai.AsyncStream(cast_to=object, response=response, client=self._sdk):
                batch.append(event)
                arrived.set()

        reader = asyncio.create_task(read())
        reader.add_done_callback(lambda _: arrived.set())
        try:
            while batch or not reader.done():
                async with timeouts.waiting():
                    await arrived.wait()
                arrived.clear()
                taken, batch = batch, []
                yield taken
            reader.result()
        finally:
            reader.cancel()

    ChatEndpoint._events = events
    chat_api.read_event = Chunk.model_validate


VARIANTS: dict[str, Callable[[], None]] = {
    "kibitz": lambda: None,
    "sqlalchemy": execute_with_sqlalchemy,
    "openai": parse_streams_with_openai,
}

if __name__ == "__main__":
    VARIANTS[sys.argv.pop(1)]()
    app()
