"""Entries' vectors: pgvector's types on PostgreSQL, and bytes on SQLite."""

from collections.abc import Collection, Sequence

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from kibitz.memory_sleep.store import people
from kibitz.memory_sleep.store.shelves import Shelf
from kibitz.memory_sleep.tables import entries, shelves, vectors
from kibitz.shared.encoders.encoder import Vectors


def is_pgvector(connection: sa.Connection) -> bool:
    return connection.dialect.name == "postgresql"


def signs_of(vector: Vectors) -> NDArray[np.uint8]:
    return np.packbits(vector > 0, axis=-1)


def columns_of(connection: sa.Connection, vector: Vectors) -> dict[str, object]:
    stored = vector.tolist() if is_pgvector(connection) else vector.astype(np.float16).tobytes()
    return {"signs": signs_of(vector).tobytes(), "vector": stored}


def restart(connection: sa.Connection, shelf_id: int, encoder: str) -> None:
    """Drops what another encoder made."""
    people.hold_off_erasure(connection)
    other = shelves.update().where(shelves.c.id == shelf_id, shelves.c.encoder != encoder)
    if connection.execute(other.values(encoder=encoder, embedded_up_to=0, version=shelves.c.version + 1)).rowcount:
        connection.execute(vectors.delete().where(vectors.c.shelf_id == shelf_id))


def add(connection: sa.Connection, shelf: Shelf, up_to: int, ids: Sequence[int], made: Vectors) -> None:
    """Does nothing if another replica came first, and leaves out entries that were deleted meanwhile."""
    people.hold_off_erasure(connection)
    unchanged = shelves.update().filter_by(id=shelf.id, encoder=shelf.encoder, embedded_up_to=shelf.embedded_up_to)
    if not connection.execute(unchanged.values(embedded_up_to=up_to)).rowcount:
        return
    present = set(connection.scalars(sa.select(entries.c.id).where(entries.c.id.in_(ids))))
    rows = [
        {"entry_id": entry_id, "shelf_id": shelf.id, **columns_of(connection, vector)}
        for entry_id, vector in zip(ids, made, strict=False)
        if entry_id in present
    ]
    if rows:
        connection.execute(vectors.insert(), rows)


def signs_after(shelf_id: int, after: int, limit: int, connection: sa.Connection) -> list[tuple[int, bytes]]:
    later = sa.select(vectors.c.entry_id, vectors.c.signs).filter_by(shelf_id=shelf_id)
    rows = connection.execute(later.where(vectors.c.entry_id > after).order_by(vectors.c.entry_id).limit(limit))
    return [(entry_id, signs) for entry_id, signs in rows]


def cosines(connection: sa.Connection, ids: Collection[int], query: Vectors) -> dict[int, float]:
    chosen = vectors.c.entry_id.in_(ids)
    if is_pgvector(connection):
        distances = sa.select(vectors.c.entry_id, vectors.c.vector.cosine_distance(query.tolist())).where(chosen)
        return {entry_id: 1 - distance for entry_id, distance in connection.execute(distances)}
    rows = connection.execute(sa.select(vectors.c.entry_id, vectors.c.vector).where(chosen)).all()
    stored = np.frombuffer(b"".join(row[1] for row in rows), np.float16).reshape(len(rows), len(query))
    return dict(zip((row[0] for row in rows), (stored.astype(np.float32) @ query).tolist(), strict=True))
