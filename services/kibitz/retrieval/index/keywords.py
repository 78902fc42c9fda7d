"""Search by words, on BM25."""

from collections.abc import Sequence

import bm25s
import numpy as np
from numpy.typing import NDArray

# Passages are sentences: a repeated word says little more, and length varies less than in documents.
_K1 = 0.6
_B = 0.3


class KeywordIndex:
    def __init__(self, documents: Sequence[list[str]]) -> None:
        self._size = len(documents)
        self._bm25 = bm25s.BM25(k1=_K1, b=_B)
        # bm25s cannot index a corpus that has no words.
        self._bm25.index([*documents, [" "]], create_empty_token=False, show_progress=False)

    def coverage(self, terms: Sequence[str]) -> NDArray[np.float32]:
        """BM25 for each row, scaled so that one with every term has about 1. A rare term weighs the most."""
        if not terms:
            return np.zeros(self._size, dtype=np.float32)
        scores = self._bm25.get_scores_from_ids(self._bm25.get_tokens_ids(terms))[: self._size]
        return np.asarray(scores * ((1 + _K1) / sum(map(self.rarity, terms))), dtype=np.float32)

    def rarity(self, term: str) -> float:
        count = len(self.rows_with(term))
        return float(np.log1p((self._size + 1.5 - count) / (count + 0.5)))

    def rows_with(self, term: str) -> NDArray[np.int32]:
        column = self._bm25.vocab_dict.get(term)
        if column is None:
            return np.empty(0, dtype=np.int32)
        start, end = self._bm25.scores["indptr"][column : column + 2]
        return np.asarray(self._bm25.scores["indices"][start:end])
