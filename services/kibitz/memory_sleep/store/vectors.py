"""Entries' vectors: pgvector's types on PostgreSQL, and bytes on SQLite."""

from collections.abc import Collection, Sequence

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from kibitz.memory_sleep.store import people
from kibitz.memory_sleep.store.entries import existing_ids
from kibitz.memory_sleep.store.partitions import Partition
from kibitz.memory_sleep.tables import partitions, vectors
from kibitz.shared.models.encoders.encoder import Vectors
from kibitz.shared.platform.database.prepared import Prepared, one_of

_MOVE = Prepared(
    partitions.update()
    .filter_by(id=sa.bindparam("partition_id"), encoder=sa.bindparam("made_by"), embedded_up_to=sa.bindparam("after"))
    .values(embedded_up_to=sa.bindparam("up_to"))
)
_ADD = vectors.insert()
_SIGNS = Prepared(
    sa.select(vectors.c.entry_id, vectors.c.signs)
    .where(vectors.c.partition_id == sa.bindparam("partition_id"), vectors.c.entry_id > sa.bindparam("after"))
    .order_by(vectors.c.entry_id)
    .limit(sa.bindparam("limit"))
)
_chosen = one_of(vectors.c.entry_id, "ids")
_DISTANCES = Prepared(
    sa.select(vectors.c.entry_id, vectors.c.vector.cosine_distance(sa.bindparam("query"))).where(_chosen)
)
_STORED = Prepared(sa.select(vectors.c.entry_id, vectors.c.vector).where(_chosen))


def is_pgvector(connection: sa.Connection) -> bool:
    return connection.dialect.name == "postgresql"


def signs_of(vector: Vectors) -> NDArray[np.uint8]:
    return np.packbits(vector > 0, axis=-1)


def columns_of(connection: sa.Connection, vector: Vectors) -> dict[str, object]:
    stored = vector.tolist() if is_pgvector(connection) else vector.astype(np.float16).tobytes()
    return {"signs": signs_of(vector).tobytes(), "vector": stored}


def restart(connection: sa.Connection, partition_id: int, encoder: str) -> None:
    """Drops what another encoder made."""
    people.lock_for_writing(connection)
    other = partitions.update().where(partitions.c.id == partition_id, partitions.c.encoder != encoder)
    if connection.execute(other.values(encoder=encoder, embedded_up_to=0, version=partitions.c.version + 1)).rowcount:
        connection.execute(vectors.delete().where(vectors.c.partition_id == partition_id))


def add(connection: sa.Connection, partition: Partition, up_to: int, ids: Sequence[int], made: Vectors) -> None:
    """Does nothing if another replica came first, and leaves out entries that were deleted meanwhile."""
    people.lock_for_writing(connection)
    if not _MOVE.run(
        connection, partition_id=partition.id, made_by=partition.encoder, after=partition.embedded_up_to, up_to=up_to
    ):
        return
    present = existing_ids(connection, ids)
    rows = [
        {"entry_id": entry_id, "partition_id": partition.id, **columns_of(connection, vector)}
        for entry_id, vector in zip(ids, made, strict=False)
        if entry_id in present
    ]
    if rows:
        connection.execute(_ADD, rows)


def signs_after(partition_id: int, after: int, limit: int, connection: sa.Connection) -> list[tuple[int, bytes]]:
    rows = _SIGNS.all(connection, partition_id=partition_id, after=after, limit=limit)
    return [(entry_id, signs) for entry_id, signs in rows]


def cosines(connection: sa.Connection, ids: Collection[int], query: Vectors) -> dict[int, float]:
    if is_pgvector(connection):
        distances = _DISTANCES.all(connection, ids=list(ids), query=query.tolist())
        return {entry_id: 1 - distance for entry_id, distance in distances}
    rows = _STORED.all(connection, ids=list(ids))
    stored = np.frombuffer(b"".join(row[1] for row in rows), np.float16).reshape(len(rows), len(query))
    return dict(zip((row[0] for row in rows), (stored.astype(np.float32) @ query).tolist(), strict=True))
