"""Short texts, searchable by meaning and by words, with what each says of its terms."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from kibitz.retrieval.index.compact import AnyVectors
from kibitz.retrieval.index.dense import DenseIndex
from kibitz.retrieval.index.keywords import KeywordIndex
from kibitz.retrieval.index.polarity_columns import PolarityColumns
from kibitz.retrieval.index.postings import Postings
from kibitz.retrieval.index.query import EncodedQuery
from kibitz.retrieval.sentiment.polarity import SentencePolarity
from kibitz.shared.platform.array_serialization import Stored


class TermMark(Enum):
    DENIED = auto()
    FAULTED = auto()
    PRAISED = auto()


class TextIndex(Stored):
    """A mask is for the `rows` given, or else for every text."""

    size: int
    polarity: NDArray[np.float32]
    keywords: KeywordIndex
    dense: DenseIndex
    _denied: Postings
    _faulted: Postings
    _praised: Postings

    def __init__(
        self, polarities: Iterable[SentencePolarity] | PolarityColumns, vectors: AnyVectors, unrelated: float
    ) -> None:
        own = polarities if isinstance(polarities, PolarityColumns) else PolarityColumns(polarities)
        self.size = len(own.polarities)
        self.polarity = np.array(own.polarities, dtype=np.float32)
        self.keywords = KeywordIndex(own.terms)
        self.dense = DenseIndex(vectors, unrelated, sketched=True)
        self._denied, self._faulted, self._praised = map(Postings, (own.denied, own.faulted, own.praised))

    def mentioning(self, term: str, rows: NDArray[np.intp] | None = None) -> NDArray[np.bool_]:
        return self.keywords.postings.having([term], rows)

    def marked(self, mark: TermMark, terms: Sequence[str], rows: NDArray[np.intp] | None = None) -> NDArray[np.bool_]:
        """The texts in which any of the terms has that mark."""
        postings = {TermMark.DENIED: self._denied, TermMark.FAULTED: self._faulted, TermMark.PRAISED: self._praised}[
            mark
        ]
        return postings.having(terms, rows)

    def disagreeing(self, query: EncodedQuery, rows: NDArray[np.intp] | None = None) -> NDArray[np.bool_]:
        """The texts that deny what the query wants, or affirm what it wants absent."""
        mask = self.marked(TermMark.DENIED, [term for term in query.terms if term not in query.denied], rows)
        for term in query.denied:
            mask |= self.mentioning(term, rows) & ~self.marked(TermMark.DENIED, [term], rows)
        return mask

    def stating(self, query: EncodedQuery, rows: NDArray[np.intp] | None = None) -> NDArray[np.bool_]:
        """The texts that have every term of the query, in the same sense."""
        mask = ~self.disagreeing(query, rows) & bool(query.terms)
        for term in query.terms:
            mask &= self.mentioning(term, rows)
        return mask
