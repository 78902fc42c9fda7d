"""Short texts, searchable by meaning and by words, with what each says of its terms."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from kibitz.retrieval.index.dense import DenseIndex
from kibitz.retrieval.index.keywords import KeywordIndex
from kibitz.retrieval.index.probe import Probe
from kibitz.retrieval.wording.reading import Reading


class Mark(Enum):
    DENIED = auto()
    FAULTED = auto()
    PRAISED = auto()


class TextIndex:
    def __init__(self, readings: Iterable[Reading], vectors: NDArray[np.float16], unrelated: float) -> None:
        terms, polarities = [], []
        marked: dict[Mark, defaultdict[str, list[int]]] = {mark: defaultdict(list) for mark in Mark}
        for row, reading in enumerate(readings):
            terms.append(reading.terms)
            polarities.append(reading.polarity)
            for rows, marked_terms in zip(
                marked.values(), (reading.denied, reading.faulted, reading.praised), strict=True
            ):
                for term in marked_terms:
                    rows[term].append(row)
        self.size = len(terms)
        self.polarity = np.array(polarities, dtype=np.float32)
        self.keywords = KeywordIndex(terms)
        self.dense = DenseIndex(vectors, unrelated)
        self._marked = {
            (mark, term): np.array(rows, dtype=np.int32) for mark in Mark for term, rows in marked[mark].items()
        }

    def mentioning(self, term: str) -> NDArray[np.bool_]:
        mask = np.zeros(self.size, dtype=np.bool_)
        mask[self.keywords.rows_with(term)] = True
        return mask

    def marked(self, mark: Mark, terms: Sequence[str]) -> NDArray[np.bool_]:
        """The texts in which any of the terms has that mark."""
        mask = np.zeros(self.size, dtype=np.bool_)
        for term in terms:
            mask[self._marked.get((mark, term), [])] = True
        return mask

    def disagreeing(self, probe: Probe) -> NDArray[np.bool_]:
        """The texts that deny what the probe wants, or affirm what it wants absent."""
        mask = self.marked(Mark.DENIED, [term for term in probe.terms if term not in probe.denied])
        for term in probe.denied:
            mask |= self.mentioning(term) & ~self.marked(Mark.DENIED, [term])
        return mask

    def stating(self, probe: Probe) -> NDArray[np.bool_]:
        """The texts that have every term of the probe, in the same sense."""
        if not probe.terms:
            return np.zeros(self.size, dtype=np.bool_)
        return np.asarray(np.all([*map(self.mentioning, probe.terms), ~self.disagreeing(probe)], axis=0))
