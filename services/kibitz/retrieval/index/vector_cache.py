"""Vectors kept in the database by their text, so that nothing is embedded twice."""

import asyncio
import hashlib
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, select

from kibitz.contracts.v1.common_pb2 import Progress
from kibitz.retrieval.tables import embeddings
from kibitz.shared.database import Database, insert
from kibitz.shared.encoders.encoder import Encoder
from kibitz.shared.language import fold

_READ_BATCH = 5000
_EMBED_BATCH = 256
_STORED = np.dtype("<f2")


class VectorCache:
    def __init__(self, encoder: Encoder, database: Database, report: Callable[[Progress], None]) -> None:
        self.encoder = encoder
        self._database = database
        self._report = report

    async def vectors(self, texts: Sequence[str], task: str) -> NDArray[np.float16]:
        """Each batch is saved as it is made, so an interrupted run loses one batch at most."""
        by_digest, rows = await asyncio.to_thread(_distinct, texts)
        digests = list(by_digest)
        found: dict[bytes, bytes] = {}
        for start in range(0, len(digests), _READ_BATCH):
            found |= await self._database.read(partial(self._load, digests[start : start + _READ_BATCH]))

        missing = [digest for digest in digests if digest not in found]
        for start in range(0, len(missing), _EMBED_BATCH):
            self._report(Progress(task=task, done=start, total=len(missing)))
            batch = missing[start : start + _EMBED_BATCH]
            encoded = await asyncio.to_thread(self.encoder.encode, [by_digest[digest] for digest in batch])
            made = {digest: vector.tobytes() for digest, vector in zip(batch, encoded.astype(_STORED), strict=True)}
            await self._database.transact(partial(self._save, made))
            found |= made
        if missing:
            self._report(Progress(task=task, done=len(missing), total=len(missing)))
        return await asyncio.to_thread(self._stack, found, rows)

    def _load(self, digests: list[bytes], connection: Connection) -> dict[bytes, bytes]:
        query = select(embeddings.c.digest, embeddings.c.vector).where(
            embeddings.c.encoder == self.encoder.name, embeddings.c.digest.in_(digests)
        )
        return {row.digest: row.vector for row in connection.execute(query)}

    def _save(self, vectors: dict[bytes, bytes], connection: Connection) -> None:
        # In key order, so that two replicas that save the same batch cannot deadlock.
        rows = [{"encoder": self.encoder.name, "digest": key, "vector": vectors[key]} for key in sorted(vectors)]
        connection.execute(insert(connection, embeddings).on_conflict_do_nothing(), rows)

    def _stack(self, found: dict[bytes, bytes], rows: list[bytes]) -> NDArray[np.float16]:
        joined = b"".join(found[digest] for digest in rows)
        return np.frombuffer(joined, _STORED).reshape(len(rows), self.encoder.dimensions)


def _distinct(texts: Sequence[str]) -> tuple[dict[bytes, str], list[bytes]]:
    """The texts to embed by digest, and the digest of each text given.

    They are folded so that accents never matter, and sorted by length so that a batch needs little padding.
    """
    folded = [fold(text) for text in texts]
    digests = {text: hashlib.blake2b(text.encode(), digest_size=16).digest() for text in sorted(set(folded), key=len)}
    return {digest: text for text, digest in digests.items()}, [digests[text] for text in folded]
