"""Matches the database's vectors, which it knows by digest, with the rows of the texts that they are for."""

import hashlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kibitz.retrieval.index.compact import AnyVectors, batches
from kibitz.retrieval.index.postings import members
from kibitz.shared.language.text import fold

STORED_DTYPE = np.dtype("<f2")
_DIGEST = np.dtype("V16")

VectorsByDigest = dict[bytes, bytes]
"""Stored vectors by digest."""


def digest_of(text: str) -> bytes:
    """Of the folded text, so that accents never matter."""
    return hashlib.blake2b(fold(text).encode(), digest_size=_DIGEST.itemsize).digest()


class VectorRows:
    """Puts vectors in their rows as they come. Distinct texts are numbered in the database's order, that of digests."""

    def __init__(self, texts: Sequence[str], vectors: AnyVectors) -> None:
        self._texts, self._vectors = texts, vectors
        joined = bytearray()
        for text in texts:
            joined += digest_of(text)
        digests = np.frombuffer(joined, _DIGEST)
        self._rows = np.lexsort(np.frombuffer(joined, ">u8").reshape(-1, 2).T[::-1])
        self._digests = digests[self._rows]
        is_first = np.ones(len(texts) + 1, np.bool_)
        is_first[1:-1] = self._digests[1:] != self._digests[:-1]
        self._starts = np.flatnonzero(is_first)
        self.is_missing = np.ones(len(self._starts) - 1, np.bool_)

    def missing(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.is_missing)

    def numbers_by_digest(self, numbers: range | NDArray[np.intp]) -> dict[bytes, int]:
        chosen = np.asarray(numbers)
        return dict(zip(self._digests[self._starts[chosen]].tolist(), chosen.tolist(), strict=True))

    def text(self, number: int) -> str:
        return fold(self._texts[self._rows[self._starts[number]]])

    def put(self, batch: dict[bytes, int], found: VectorsByDigest) -> None:
        numbers = np.array([batch[digest] for digest in found], np.intp)
        vectors = np.frombuffer(b"".join(found.values()), STORED_DTYPE).reshape(len(found), self._vectors.shape[1])
        places, owners = members(self._starts, numbers)
        for part in batches(len(places)):
            self._vectors[self._rows[places[part]]] = vectors[owners[part]]
        self.is_missing[numbers] = False
