"""Searches a person's uploads. All that is made from them lasts for one request, so an erasure has nothing to find."""

import asyncio
from collections.abc import Sequence

import numpy as np

from kibitz.contracts.v1.knowledge_pb2 import ConsultResult
from kibitz.contracts.v1.state_pb2 import StoredFile
from kibitz.retrieval.knowledge.search import Shelf, best_worded, citations, encode, searched_text
from kibitz.shared.agents.knowledge import Passage
from kibitz.shared.documents.passages import read_passages
from kibitz.shared.encoders.encoder import Encoder, Vectors
from kibitz.shared.errors import InvalidInputError

# A person is waiting, so only the passages that share the most words with the query are embedded.
_EMBEDDED_PASSAGES = 32


class _FreshVectors:
    def __init__(self, shelf: Shelf, query: str) -> None:
        self._positions = best_worded(shelf.coverage(query), _EMBEDDED_PASSAGES)
        self._vectors = encode(shelf.encoder, [searched_text(shelf.passages[at]) for at in self._positions])

    async def cosines(self, query: Vectors, count: int, also: Sequence[int]) -> dict[int, float]:
        return dict(zip(self._positions, np.dot(self._vectors, query).tolist(), strict=True))


async def search_uploads(
    files: Sequence[StoredFile], query: str, limit: int, language_code: str, encoder: Encoder
) -> ConsultResult:
    """With no query, gives the opening passages."""
    passages, unread = await asyncio.to_thread(_passages, files)
    if not (query and passages):
        return ConsultResult(passages=citations([(passage, 0) for passage in passages[:limit]]), unread=unread)
    shelf = await asyncio.to_thread(Shelf, passages, language_code, encoder)
    found = await shelf.search(await asyncio.to_thread(_FreshVectors, shelf, query), query, limit)
    return ConsultResult(passages=found, unread=unread)


def _passages(files: Sequence[StoredFile]) -> tuple[list[Passage], dict[str, str]]:
    passages, unread = [], {}
    for stored in files:
        try:
            passages += read_passages(stored.file.name, stored.content, stored.file.name)
        except InvalidInputError as error:
            unread[stored.file.id] = str(error)
    return passages, unread
