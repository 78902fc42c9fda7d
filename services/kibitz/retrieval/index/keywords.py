"""Search by words, on BM25."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kibitz.retrieval.index.postings import Postings, TermLists
from kibitz.shared.platform.array_serialization import Stored

# The rows are short, so a repeated word says little more, and length varies less than in documents.
_K1 = 0.6
_B = 0.3


def rarity(count: int, size: int) -> float:
    """Of a term that `count` of `size` rows have."""
    return float(np.log1p((size + 1.5 - count) / (count + 0.5)))


class KeywordIndex(Stored):
    """Scores a few given rows without a pass over the others, which BM25 libraries do not offer."""

    postings: Postings
    saturations: NDArray[np.float32]

    def __init__(self, documents: Sequence[list[str]] | TermLists) -> None:
        lists = documents if isinstance(documents, TermLists) else TermLists(documents)
        self.postings = Postings(lists)
        lengths = np.array(lists.lengths, dtype=np.float32)
        usual_length = (len(lists.numbers) + 1) / (len(lengths) + 1)
        halfway = _K1 * (1 - _B + _B * lengths / usual_length)
        counts = self.postings.counts
        self.saturations = ((1 + _K1) * counts.astype(np.float32)) / (counts + halfway[self.postings.rows])

    def coverage(self, terms: Sequence[str], rows: NDArray[np.intp] | None = None) -> NDArray[np.float32]:
        """BM25 for each row, scaled so that one with every term has about 1. A rare term weighs the most."""
        scores = np.zeros(self.postings.size if rows is None else len(rows), dtype=np.float32)
        whole = sum(map(self.rarity, terms))
        for term in terms:
            share, saturations = self.rarity(term) / whole, self.saturations[self.postings.span(term)]
            if rows is None:
                np.add.at(scores, self.rows_with(term), share * saturations)
            else:
                places = self.postings.places(term, rows)
                scores[places >= 0] += share * saturations[places[places >= 0]]
        return scores

    def rarity(self, term: str) -> float:
        return rarity(len(self.rows_with(term)), self.postings.size)

    def rows_with(self, term: str) -> NDArray[np.int32]:
        return self.postings.rows[self.postings.span(term)]
