"""Short texts, searchable by meaning and by words, with what each says of its terms."""

import numpy as np
from numpy.typing import NDArray

from kibitz.retrieval.index.compact import AnyVectors
from kibitz.retrieval.index.dense import DenseIndex
from kibitz.retrieval.index.keywords import KeywordIndex, Postings
from kibitz.retrieval.index.polarity_columns import PolarityColumns
from kibitz.retrieval.index.query import EncodedQuery
from kibitz.shared.platform.array_serialization import Stored


class TextIndex(Stored):
    """A mask is for the `rows` given, or else for every text."""

    size: int
    polarity: NDArray[np.float32]
    keywords: KeywordIndex
    dense: DenseIndex
    denied: Postings
    faulted: Postings
    praised: Postings

    def __init__(self, columns: PolarityColumns, vectors: AnyVectors, unrelated: float) -> None:
        self.size = len(columns.polarities)
        self.polarity = np.array(columns.polarities, dtype=np.float32)
        self.keywords = KeywordIndex(columns.terms)
        self.dense = DenseIndex(vectors, unrelated, sketched=True)
        self.denied, self.faulted, self.praised = map(Postings, (columns.denied, columns.faulted, columns.praised))

    def mentioning(self, term: str, rows: NDArray[np.intp] | None = None) -> NDArray[np.bool_]:
        return self.keywords.postings.having([term], rows)

    def disagreeing(self, query: EncodedQuery, rows: NDArray[np.intp] | None = None) -> NDArray[np.bool_]:
        """The texts that deny what the query wants, or affirm what it wants absent."""
        mask = self.denied.having([term for term in query.terms if term not in query.denied], rows)
        for term in query.denied:
            mask |= self.mentioning(term, rows) & ~self.denied.having([term], rows)
        return mask

    def stating(self, query: EncodedQuery, rows: NDArray[np.intp] | None = None) -> NDArray[np.bool_]:
        """The texts that have every term of the query, in the same sense."""
        mask = ~self.disagreeing(query, rows) & bool(query.terms)
        for term in query.terms:
            mask &= self.mentioning(term, rows)
        return mask
