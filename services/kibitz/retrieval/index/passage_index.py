"""Which passages speak of an aspect, and whether for it or against it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kibitz.retrieval.index.passages import Passages
from kibitz.retrieval.index.probe import Probe
from kibitz.retrieval.index.texts import Mark, TextIndex
from kibitz.retrieval.wording.lexicon import Lexicon
from kibitz.retrieval.wording.reading import read
from kibitz.retrieval.wording.stance import StanceModel

_WORDS_SHARE = 0.25
_POLARITY_WEIGHT = 0.5
_RATING_WEIGHT = 0.3
_RATING_SCALES = (5, 10, 100)
_COMPLAINT = -0.25


@dataclass(frozen=True)
class Matches:
    """Columns, with a row for each passage."""

    rows: NDArray[np.intp]
    relevance: NDArray[np.float32]
    coverage: NDArray[np.float32]
    stance: NDArray[np.float32]
    """Towards the aspect, from -1 to 1."""
    against: NDArray[np.bool_]


class PassageIndex:
    def __init__(
        self, passages: Passages, vectors: NDArray[np.float16], lexicon: Lexicon, stance: StanceModel, unrelated: float
    ) -> None:
        self.passages = passages
        self.is_review = passages.source_is_review[passages.source]
        self.texts = TextIndex((read(text, lexicon) for text in passages.texts), vectors, unrelated)
        self._lexicon = lexicon
        self._tone = stance.tone(vectors) + _RATING_WEIGHT * _centred(passages.source_ratings)[passages.source]
        self.stance = (self._tone + _POLARITY_WEIGHT * self.texts.polarity.clip(-2, 1)).clip(-1, 1)

    def candidates(self, probe: Probe, allowed_items: NDArray[np.bool_], count: int) -> NDArray[np.intp]:
        """The passages of the allowed items that are nearest in meaning, and those nearest in words."""
        allowed = allowed_items[self.passages.item]
        coverage = self.texts.keywords.coverage(probe.terms) * allowed
        worded = np.flatnonzero(coverage)
        if len(worded) > count:
            worded = worded[np.argpartition(-coverage[worded], count)[:count]]
        return np.union1d(self.texts.dense.nearest(probe.vector, count, allowed), worded)

    def match(self, probe: Probe, rows: NDArray[np.intp]) -> Matches:
        coverage = self.texts.keywords.coverage(probe.terms)[rows].clip(max=1)
        relevance = (1 - _WORDS_SHARE) * self.texts.similarity(probe.vector, rows) + _WORDS_SHARE * coverage
        stance = self._stance_towards(probe, rows)
        return Matches(rows, relevance, coverage, stance, stance < _COMPLAINT)

    def _stance_towards(self, probe: Probe, rows: NDArray[np.intp]) -> NDArray[np.float32]:
        stance = self.stance[rows]
        # A sentence may fault one thing and praise another.
        praised = self.texts.marked(Mark.PRAISED, probe.terms)[rows]
        stance[praised] = np.maximum(stance[praised], (self._tone[rows][praised] + _POLARITY_WEIGHT).clip(max=0.3))
        stance[self.texts.marked(Mark.FAULTED, probe.terms)[rows]] = -1
        # Whoever wants a slow cooker does not take "slow" for a complaint.
        for term in probe.terms:
            if self._lexicon.polarity_by_stem.get(term, 0) < 0 and term not in probe.denied:
                stance = np.where(self.texts.mentioning(term)[rows], self._tone[rows].clip(-1, 1), stance)
        stance[self.texts.disagreeing(probe)[rows]] = -1
        # A seller does not complain of their own goods, but may say what they lack.
        selling = ~self.is_review[rows] & ~self.texts.disagreeing(probe)[rows]
        stance[selling] = 0
        return stance


def _centred(ratings: NDArray[np.float32]) -> NDArray[np.float32]:
    """From -1 to 1, and 0 where there is no rating. Three stars of five is the middle."""
    highest = float(np.nan_to_num(ratings).max(initial=0))
    scale = next((scale for scale in _RATING_SCALES if highest <= scale), highest)
    return np.nan_to_num((ratings / scale - 0.6) / 0.4).clip(-1, 1)
