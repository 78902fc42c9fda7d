"""The vectors of lessons. They are people's words, so they go with the lesson's row, and never into the cache."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from kibitz.retrieval.index.vector_cache import STORED_DTYPE
from kibitz.retrieval.knowledge.question import encode
from kibitz.retrieval.knowledge.tables import lesson_vectors as table
from kibitz.shared.agents.bundle import digest
from kibitz.shared.models.encoders.encoder import Encoder
from kibitz.shared.platform.database import Database, insert


async def lesson_vectors(
    database: Database, encoder: Encoder, texts: Mapping[int, Sequence[str]]
) -> dict[int, NDArray[np.float16]]:
    """Takes the texts of each lesson's passages, by its revision. Only those of a new revision are embedded."""
    digests = {revision: digest(repr((encoder.name, *own)).encode()) for revision, own in texts.items()}
    query = sa.select(table).where(table.c.revision.in_(list(texts)))
    rows = await database.read(lambda connection: connection.execute(query).all())
    found = {row.revision: row.vectors for row in rows if row.digest == digests[row.revision]}
    if missing := {revision: own for revision, own in texts.items() if revision not in found}:
        made = await asyncio.to_thread(_embed, encoder, missing)
        with suppress(sa.exc.IntegrityError):  # One of the lessons has just been changed or erased.
            await database.transact(partial(_save, made, digests))
        found |= made
    return {at: np.frombuffer(each, STORED_DTYPE).reshape(-1, encoder.dimensions) for at, each in found.items()}


def _embed(encoder: Encoder, texts: Mapping[int, Sequence[str]]) -> dict[int, bytes]:
    vectors = encode(encoder, [text for own in texts.values() for text in own]).astype(STORED_DTYPE)
    by_lesson = np.split(vectors, np.cumsum([len(own) for own in texts.values()])[:-1])
    return {revision: own.tobytes() for revision, own in zip(texts, by_lesson, strict=True)}


def _save(vectors: Mapping[int, bytes], digests: Mapping[int, str], connection: sa.Connection) -> None:
    rows = [{"revision": at, "digest": digests[at], "vectors": each} for at, each in vectors.items()]
    connection.execute(insert(connection, table).on_conflict_do_nothing(), rows)
