"""Ingests, embeds and summarises new messages in the background, every few seconds."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial

from kibitz.contracts.v1.rooms_pb2 import RoomInfo
from kibitz.memory_sleep.embedding import Embedder
from kibitz.memory_sleep.ingestion import Ingester
from kibitz.memory_sleep.store.partitions import MemoryScope
from kibitz.memory_sleep.summarizer import Summarizer
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.bus.endpoint import readable_errors
from kibitz.shared.platform.errors import KibitzError

log = logging.getLogger(__name__)

GATHER_SECONDS = 2.0


@contextmanager
def deferring_errors(name: str) -> Iterator[None]:
    try:
        with readable_errors(name):
            yield
    except KibitzError as error:
        log.warning("%s is put off: %s", name, error)


class BackgroundWork:
    """Work that is missed here is done at the next message, recall or sleep."""

    def __init__(self, runtime: Runtime, ingester: Ingester, embedder: Embedder, summarizer: Summarizer) -> None:
        self._runtime = runtime
        self._ingester = ingester
        self._embedder = embedder
        self._summarizer = summarizer
        self._pending: defaultdict[int, set[str]] = defaultdict(set)
        self._under_way: set[MemoryScope | str] = set()
        self._summarizing = asyncio.Semaphore(2)
        runtime.every(GATHER_SECONDS, "Remembering", self._work)

    async def add(self, room_id: int, *conversation_ids: str) -> None:
        self._pending[room_id].update(filter(None, conversation_ids))

    async def _work(self) -> None:
        for room_id in list(self._pending):
            conversation_ids = self._pending.pop(room_id)
            if not (read := await self._ingester.catch_up_on_room(room_id)):
                continue
            room, agent = read
            scope = MemoryScope.of(room.room)
            if scope in self._under_way:
                await self.add(room_id)
            self._begin(scope, "Embedding", partial(self._embedder.fill_scope, agent, scope))
            for each in conversation_ids:
                self._begin(each, "Summarising", partial(self._summarize, room, each, agent))

    async def _summarize(self, room: RoomInfo, conversation_id: str, agent: Agent) -> None:
        async with self._summarizing:
            await self._summarizer.update(room, conversation_id, agent)

    def _begin(self, subject: MemoryScope | str, name: str, work: Callable[[], Awaitable[None]]) -> None:
        """A large import or a slow model must not hold up the reading of other rooms."""

        async def in_turn() -> None:
            try:
                with deferring_errors(name):
                    await work()
            finally:
                self._under_way.remove(subject)

        if subject not in self._under_way:
            self._under_way.add(subject)
            self._runtime.spawn(in_turn())
