"""Vectors kept in the database by their text, so that nothing is embedded twice, by this replica or by another."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, select

from kibitz.contracts.v1.agent_pb2 import Progress
from kibitz.retrieval.index.compact import AnyVectors, CompactVectors
from kibitz.retrieval.index.embedding_claims import EmbeddingClaims
from kibitz.retrieval.index.vector_rows import STORED_DTYPE, VectorRows, VectorsByDigest
from kibitz.retrieval.tables import embeddings
from kibitz.shared.models.encoders.encoder import Encoder
from kibitz.shared.platform.database import Database, insert
from kibitz.shared.platform.errors import UnavailableError
from kibitz.shared.platform.tasks import cancel

_READ_BATCH = 2000
_EMBED_BATCH = 256
_WAIT_SECONDS = 0.2


class VectorCache:
    """Each batch is saved as it is made, so an interrupted run loses one batch at most."""

    def __init__(
        self, encoder: Encoder, database: Database, report: Callable[[Progress], None], lease_seconds: float = 9
    ) -> None:
        self.encoder = encoder
        self._database = database
        self._report = report
        self._claims = EmbeddingClaims(encoder.name, lease_seconds)

    async def vectors(self, texts: Sequence[str], task: str) -> NDArray[np.float16]:
        vectors = np.empty((len(texts), self.encoder.dimensions), np.float16)
        await self._fill(vectors, texts, task)
        return vectors

    async def compact_vectors(self, texts: Sequence[str], task: str) -> CompactVectors:
        vectors = CompactVectors(len(texts), self.encoder.dimensions)
        await self._fill(vectors, texts, task)
        return vectors

    async def _fill(self, vectors: AnyVectors, texts: Sequence[str], task: str) -> None:
        rows = await asyncio.to_thread(VectorRows, texts, vectors)
        for start in range(0, len(rows.is_missing), _READ_BATCH):
            batch = rows.numbers_by_digest(range(start, min(start + _READ_BATCH, len(rows.is_missing))))
            await asyncio.to_thread(rows.put, batch, await self._database.read(partial(self._load, batch)))
        total = int(rows.is_missing.sum())

        def report() -> None:
            self._report(Progress(task=task, done=total - int(np.count_nonzero(rows.is_missing)), total=total))

        while len(missing := rows.missing()):
            for start in range(0, len(missing), _EMBED_BATCH):
                report()
                batch = rows.numbers_by_digest(missing[start : start + _EMBED_BATCH])
                rows.put(batch, await self._obtain({key: rows.text(number) for key, number in batch.items()}))
            report()
            if rows.is_missing.any():
                await asyncio.sleep(_WAIT_SECONDS)

    async def _obtain(self, texts: dict[bytes, str]) -> VectorsByDigest:
        """Leaves out those that another replica is embedding."""
        found, claimed = await self._database.transact(partial(self._claim, texts))
        if not claimed:
            return found
        try:
            made = await self._embed({key: texts[key] for key in sorted(claimed)})
        except BaseException:
            with suppress(UnavailableError):
                await self._database.transact(partial(self._claims.release, claimed))
            raise
        await self._database.transact(partial(self._save, made))
        return found | made

    async def _embed(self, texts: dict[bytes, str]) -> VectorsByDigest:
        encoding = asyncio.create_task(asyncio.to_thread(self.encoder.encode, list(texts.values())))
        try:
            while not (await asyncio.wait([encoding], timeout=self._claims.seconds / 3))[0]:
                await self._database.transact(partial(self._claims.renew, texts))
        finally:
            cancel(encoding)
        return {
            key: vector.tobytes() for key, vector in zip(texts, encoding.result().astype(STORED_DTYPE), strict=True)
        }

    def _claim(self, digests: Collection[bytes], connection: Connection) -> tuple[VectorsByDigest, set[bytes]]:
        claimed = self._claims.take(digests, connection)
        # Only now, for a replica saves its vectors as it lets go of their claims.
        found = self._load(digests, connection)
        self._claims.release(claimed & found.keys(), connection)
        return found, claimed - found.keys()

    def _load(self, digests: Collection[bytes], connection: Connection) -> VectorsByDigest:
        query = select(embeddings.c.digest, embeddings.c.vector).where(
            embeddings.c.encoder == self.encoder.name, embeddings.c.digest.in_(digests)
        )
        return dict(connection.execute(query).all())

    def _save(self, vectors: VectorsByDigest, connection: Connection) -> None:
        self._claims.release(vectors, connection)
        rows = [{"encoder": self.encoder.name, "digest": key, "vector": vectors[key]} for key in sorted(vectors)]
        connection.execute(insert(connection, embeddings).on_conflict_do_nothing(), rows)
