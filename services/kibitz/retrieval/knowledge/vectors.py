"""The vectors of one set of passages: in FAISS, or in pgvector, where replicas share them."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from kibitz.retrieval.index.dense import DenseIndex
from kibitz.retrieval.knowledge.tables import knowledge_vectors as table
from kibitz.shared.models.encoders.encoder import Vectors
from kibitz.shared.platform.database import Database, insert
from kibitz.shared.platform.workers.turn_steps import run_step

_INSERT_BATCH = 200
# The one in service, and its successor or the one that running turns still pin.
_COLLECTIONS_KEPT = 2


class FaissVectors:
    def __init__(self, vectors: NDArray[np.float16]) -> None:
        self._index = DenseIndex(vectors, unrelated=0)

    async def cosines(self, query: Vectors, count: int, also: Sequence[int]) -> dict[int, float]:
        """By position, for the `count` nearest passages and for those named."""

        def search() -> dict[int, float]:
            rows = np.union1d(self._index.nearest(query, count), np.array(also, dtype=np.intp))
            return dict(zip(rows.tolist(), self._index.similarity(query, rows).tolist(), strict=True))

        return await run_step(search)


class PostgresVectors:
    """The search is exact, because a graph index loses results once it is filtered to one agent's rows."""

    def __init__(
        self,
        database: Database,
        agent: str,
        collection: str,
        size: int,
        embed: Callable[[], Awaitable[NDArray[np.float16]]],
    ) -> None:
        self._database = database
        self._key = {"agent": agent, "collection": collection}
        self._own = sa.and_(table.c.agent == agent, table.c.collection == collection)
        self._size = size
        self._embed = embed

    async def fill(self) -> None:
        stored = sa.select(sa.func.count()).where(self._own)
        if await self._database.read(lambda connection: connection.scalar(stored)) == self._size:
            return
        vectors = await self._embed()
        for start in range(0, self._size, _INSERT_BATCH):
            await self._database.transact(partial(self._insert, start, vectors[start : start + _INSERT_BATCH]))
        await self._database.transact(self._drop_old_collections)

    async def cosines(self, query: Vectors, count: int, also: Sequence[int]) -> dict[int, float]:
        search = partial(self._search, query, count, also)
        if found := await self._database.read(search):
            return found
        await self.fill()  # Newer versions pushed this one out, and then the owner went back to it.
        return await self._database.read(search)

    def _insert(self, start: int, vectors: NDArray[np.float16], connection: sa.Connection) -> None:
        rows = [{**self._key, "position": at, "vector": row.tolist()} for at, row in enumerate(vectors, start)]
        connection.execute(insert(connection, table).values(stored_at=sa.func.now()).on_conflict_do_nothing(), rows)

    def _drop_old_collections(self, connection: sa.Connection) -> None:
        of_agent = table.c.agent == self._key["agent"]
        by_age = sa.select(table.c.collection).where(of_agent).group_by(table.c.collection)
        old = connection.scalars(by_age.order_by(sa.func.max(table.c.stored_at).desc()).offset(_COLLECTIONS_KEPT))
        connection.execute(table.delete().where(of_agent, table.c.collection.in_(old.all())))

    def _search(self, query: Vectors, count: int, also: Sequence[int], connection: sa.Connection) -> dict[int, float]:
        distance = table.c.vector.cosine_distance(query.tolist())
        own = sa.select(table.c.position, distance).where(self._own)
        rows = connection.execute(
            sa.union_all(own.order_by(distance).limit(count), own.where(table.c.position.in_(also)))
        )
        return {position: 1 - away for position, away in rows}


PassageVectors = FaissVectors | PostgresVectors
