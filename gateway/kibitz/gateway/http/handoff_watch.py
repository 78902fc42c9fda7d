"""Holds a page's request until a hand-off changes. The record is read again each time, so a lost signal only delays."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from kibitz.contracts.v1.handoff_pb2 import HandoffChanged
from kibitz.contracts.v1.turn_pb2 import Room

# Shorter than the silence after which proxies close a connection.
WAIT_SECONDS = 15

Reading = TypeVar("Reading")


class HandoffWatch:
    def __init__(self) -> None:
        self._waiting: dict[asyncio.Event, Room | None] = {}
        self._is_closed = False

    def hear(self, change: HandoffChanged) -> None:
        for woken, room in self._waiting.items():
            if room is None or room == change.room:
                woken.set()

    def close(self) -> None:
        """Answers every request now, so that none holds up the server's exit."""
        self._is_closed = True
        for woken in self._waiting:
            woken.set()

    async def next(
        self, read: Callable[[], Awaitable[Reading]], is_news: Callable[[Reading], bool], room: Room | None = None
    ) -> Reading:
        """What `read` gives: at once if it is news, or else after the room's or any room's next change, or a wait."""
        self._waiting[woken := asyncio.Event()] = room
        try:
            if is_news(reading := await read()) or self._is_closed:
                return reading
            with suppress(TimeoutError):
                await asyncio.wait_for(woken.wait(), WAIT_SECONDS)
                return await read()
            return reading
        finally:
            del self._waiting[woken]
