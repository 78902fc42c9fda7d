"""Short texts, searchable by meaning and by words, with what each says of its terms."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from kibitz.retrieval.index.compact import AnyVectors
from kibitz.retrieval.index.dense import DenseIndex
from kibitz.retrieval.index.keywords import KeywordIndex
from kibitz.retrieval.index.postings import Postings
from kibitz.retrieval.index.probe import Probe
from kibitz.retrieval.index.readings import Readings
from kibitz.retrieval.sentiment.polarity import SentencePolarity
from kibitz.shared.platform.array_serialization import Stored


class Mark(Enum):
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

    def __init__(self, readings: Iterable[SentencePolarity] | Readings, vectors: AnyVectors, unrelated: float) -> None:
        own = readings if isinstance(readings, Readings) else Readings(readings)
        self.size = len(own.polarities)
        self.polarity = np.array(own.polarities, dtype=np.float32)
        self.keywords = KeywordIndex(own.terms)
        self.dense = DenseIndex(vectors, unrelated, sketched=True)
        self._denied, self._faulted, self._praised = map(Postings, (own.denied, own.faulted, own.praised))

    def mentioning(self, term: str, rows: NDArray[np.intp] | None = None) -> NDArray[np.bool_]:
        return self.keywords.postings.having([term], rows)

    def marked(self, mark: Mark, terms: Sequence[str], rows: NDArray[np.intp] | None = None) -> NDArray[np.bool_]:
        """The texts in which any of the terms has that mark."""
        postings = {Mark.DENIED: self._denied, Mark.FAULTED: self._faulted, Mark.PRAISED: self._praised}[mark]
        return postings.having(terms, rows)

    def disagreeing(self, probe: Probe, rows: NDArray[np.intp] | None = None) -> NDArray[np.bool_]:
        """The texts that deny what the probe wants, or affirm what it wants absent."""
        mask = self.marked(Mark.DENIED, [term for term in probe.terms if term not in probe.denied], rows)
        for term in probe.denied:
            mask |= self.mentioning(term, rows) & ~self.marked(Mark.DENIED, [term], rows)
        return mask

    def stating(self, probe: Probe, rows: NDArray[np.intp] | None = None) -> NDArray[np.bool_]:
        """The texts that have every term of the probe, in the same sense."""
        mask = ~self.disagreeing(probe, rows) & bool(probe.terms)
        for term in probe.terms:
            mask &= self.mentioning(term, rows)
        return mask
