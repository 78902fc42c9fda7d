"""This replica's indexes, each brought up to its shelf before it is used."""

import asyncio
from functools import partial
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from kibitz.memory_sleep import tables
from kibitz.memory_sleep.search.index import Row, ShelfIndex
from kibitz.memory_sleep.store import vectors
from kibitz.memory_sleep.store.shelves import Shelf
from kibitz.memory_sleep.tables import entries
from kibitz.shared.agents.agent import Agent
from kibitz.shared.database import Database
from kibitz.shared.language import language

_PAGE = 5000
_MOST_SHELVES = 2000
_MOST_ENTRIES = 2_000_000


class Indexes:
    def __init__(self, database: Database) -> None:
        self._database = database
        # By shelf, version, language and time zone. The one used last is last.
        self._held: dict[tuple[int, int, str, str], ShelfIndex] = {}

    async def of(self, shelf: Shelf, agent: Agent) -> ShelfIndex:
        key = (shelf.id, shelf.version, agent.language, agent.time_zone)
        index = self._held.pop(key, None)
        if index is None:
            self._make_room()
            index = ShelfIndex(language(agent.language), ZoneInfo(agent.time_zone))
        self._held[key] = index
        while index.read_up_to < shelf.newest_id:
            rows = await self._database.read(partial(_rows_after, shelf.id, index.read_up_to))
            await asyncio.to_thread(index.extend, rows)
            if len(rows) < _PAGE:
                index.read_up_to = max(index.read_up_to, shelf.newest_id)
        while index.signs_up_to < shelf.embedded_up_to:
            signs = await self._database.read(partial(vectors.signs_after, shelf.id, index.signs_up_to, _PAGE))
            await asyncio.to_thread(index.extend_signs, signs)
            if len(signs) < _PAGE:
                index.signs_up_to = max(index.signs_up_to, shelf.embedded_up_to)
        return index

    async def drop_outdated(self) -> None:
        """Those of shelves that something was deleted from."""
        if held := list(self._held):
            versions = sa.select(*tables.shelves.c["id", "version"]).where(tables.shelves.c.id.in_(k[0] for k in held))
            current = await self._database.read(lambda db: {tuple(row) for row in db.execute(versions)})
            for key in held:
                if key[:2] not in current:
                    self._held.pop(key, None)

    def _make_room(self) -> None:
        while len(self._held) >= _MOST_SHELVES or sum(map(len, self._held.values())) > _MOST_ENTRIES:
            del self._held[next(iter(self._held))]


def _rows_after(shelf_id: int, after: int, connection: sa.Connection) -> list[Row]:
    later = sa.select(*entries.c[Row._fields]).where(entries.c.shelf_id == shelf_id, entries.c.id > after)
    return [Row(*row) for row in connection.execute(later.order_by(entries.c.id).limit(_PAGE))]
