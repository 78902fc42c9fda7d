"""This replica's cache of partition indexes. Each is brought up to date before it is used."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, repeat
from typing import TypeVar
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from kibitz.memory_sleep.batches import BRIEF_CHARACTERS, batches
from kibitz.memory_sleep.search.index import IndexedRow, PartitionIndex
from kibitz.memory_sleep.store import vectors
from kibitz.memory_sleep.store.partitions import Partition
from kibitz.memory_sleep.tables import entries, partitions
from kibitz.shared.agents.agent import Agent
from kibitz.shared.language.text import language
from kibitz.shared.platform.database import Database, Query
from kibitz.shared.platform.database.prepared import Prepared
from kibitz.shared.platform.workers.pools import BATCHES, WorkerThreads
from kibitz.shared.platform.workers.turn_steps import run_step

Item = TypeVar("Item")

_PAGE = 1000
_MOST_PARTITIONS = 2000
_MOST_ENTRIES = 2_000_000
# So few rows are read and added without a thread.
_FEW = 64

_ROWS = Prepared(
    sa.select(*entries.c[IndexedRow._fields])
    .where(entries.c.partition_id == sa.bindparam("partition_id"), entries.c.id > sa.bindparam("after"))
    .order_by(entries.c.id)
    .limit(sa.bindparam("limit"))
)


class PartitionIndexes:
    def __init__(self, database: Database, threads: WorkerThreads) -> None:
        self._database = database
        self._threads = threads
        # By partition, version, language and time zone. The one used last is last.
        self._held: dict[tuple[int, int, str, str], PartitionIndex] = {}
        self._filling = 0

    async def of(self, partition: Partition, agent: Agent) -> PartitionIndex:
        key = (partition.id, partition.version, agent.language, agent.time_zone)
        index = self._held.pop(key, None)
        if index is None:
            self._make_room()
            index = PartitionIndex(language(agent.language), ZoneInfo(agent.time_zone))
        self._held[key] = index
        for limit in _page_sizes():
            if index.read_up_to >= partition.newest_id:
                break
            rows = partial(_rows_after, partition.id, index.read_up_to, limit)
            if await self._add(rows, index.extend, limit) < limit:
                index.read_up_to = max(index.read_up_to, partition.newest_id)
        for limit in _page_sizes():
            if index.signs_up_to >= partition.embedded_up_to:
                break
            signs = partial(vectors.signs_after, partition.id, index.signs_up_to, limit)
            if await self._add(signs, index.extend_signs, limit) < limit:
                index.signs_up_to = max(index.signs_up_to, partition.embedded_up_to)
        return index

    async def _add(self, query: Query[list[Item]], extend: Callable[[list[Item]], None], limit: int) -> int:
        rows = await self._database.read(query, brief=limit == _FEW)
        if limit == _FEW and not self._filling and sum(map(_characters, rows)) <= BRIEF_CHARACTERS:
            extend(rows)
            return len(rows)
        # While a thread holds an index's lock, the event loop must not wait for it.
        self._filling += 1
        try:
            for batch in batches(rows, _characters):
                # A few rows are a turn's, which must not queue behind an import.
                step = partial(extend, batch)
                await (run_step(step) if len(rows) < _FEW else self._threads.run(BATCHES, step))
        finally:
            self._filling -= 1
        return len(rows)

    async def drop_outdated(self) -> None:
        """Those of partitions that something was deleted from."""
        if held := list(self._held):
            versions = sa.select(*partitions.c["id", "version"]).where(partitions.c.id.in_(k[0] for k in held))
            current = await self._database.read(lambda db: {tuple(row) for row in db.execute(versions)})
            for key in held:
                if key[:2] not in current:
                    self._held.pop(key, None)

    def _make_room(self) -> None:
        while len(self._held) >= _MOST_PARTITIONS or sum(map(len, self._held.values())) > _MOST_ENTRIES:
            del self._held[next(iter(self._held))]


def _characters(row: object) -> int:
    return len(row.text) if isinstance(row, IndexedRow) else 0


def _page_sizes() -> Iterator[int]:
    return chain([_FEW], repeat(_PAGE))


def _rows_after(partition_id: int, after: int, limit: int, connection: sa.Connection) -> list[IndexedRow]:
    return [IndexedRow(*row) for row in _ROWS.all(connection, partition_id=partition_id, after=after, limit=limit)]
