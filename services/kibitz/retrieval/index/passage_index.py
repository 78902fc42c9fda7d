"""Which passages speak of an aspect, and whether for it or against it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kibitz.retrieval.index.compact import AnyVectors
from kibitz.retrieval.index.dense import DenseIndex, mean_by_group
from kibitz.retrieval.index.passages import Passages
from kibitz.retrieval.index.probe import Probe
from kibitz.retrieval.index.readings import read_all
from kibitz.retrieval.index.texts import Mark, TextIndex
from kibitz.retrieval.sentiment.lexicon import SentimentLexicon
from kibitz.retrieval.sentiment.tone import LabelledVectors, tones
from kibitz.shared.platform.array_serialization import Stored

_WORDS_SHARE = 0.25
_POLARITY_WEIGHT = 0.3
_CONTEXT_WEIGHT = 0.5
# Ratings are shares of their scale. Three stars of five is already a reservation.
_STANCE_BY_RATING = (0.2, 0.6, 0.8, 1), (-0.6, -0.3, 0.05, 0.2)
_LUKEWARM = 0.65
_RATING_SCALES = (5, 10, 100)
_COMPLAINT = -0.15
PRAISE = 0.3


@dataclass(frozen=True)
class Matches:
    """Columns, with a row for each passage."""

    rows: NDArray[np.intp]
    similarity: NDArray[np.float32]
    coverage: NDArray[np.float32]
    stance: NDArray[np.float32]
    """Of the sentence as a whole, from -1 to 1."""
    disputing: NDArray[np.bool_]
    """Its words fault or deny the aspect itself."""
    against: NDArray[np.bool_]
    """It disputes the aspect, or complains with no good word for it."""

    @property
    def relevance(self) -> NDArray[np.float32]:
        return (1 - _WORDS_SHARE) * self.similarity + _WORDS_SHARE * self.coverage


class PassageIndex(Stored):
    passages: Passages
    is_review: NDArray[np.bool_]
    texts: TextIndex
    sources: DenseIndex
    stance: NDArray[np.float32]
    _lexicon: SentimentLexicon
    _doubtful: NDArray[np.bool_]

    def __init__(
        self,
        passages: Passages,
        vectors: AnyVectors,
        lexicon: SentimentLexicon,
        examples: LabelledVectors,
        unrelated: float,
    ) -> None:
        self.passages = passages
        self.is_review = passages.source_is_review[passages.source]
        self.texts = TextIndex(read_all(passages.texts, lexicon), vectors, unrelated)
        self.sources = DenseIndex(
            mean_by_group(vectors, passages.lengths, passages.source, len(passages.source_ids)), unrelated
        )
        self._lexicon = lexicon
        own = tones(LabelledVectors(vectors, np.sign(self.texts.polarity)), examples)
        own = (own + _POLARITY_WEIGHT * self.texts.polarity.clip(-2, 1)).clip(-1, 1)
        rating = _shares_of_scale(passages.source_ratings)[passages.source]
        stance = own + _CONTEXT_WEIGHT * _rest_of_review(own, passages.source)
        stance += np.nan_to_num(np.interp(rating, *_STANCE_BY_RATING))
        # In a lukewarm review, what is not plain praise is more often than not the reason for the rating.
        self._doubtful = stance < np.where(rating < _LUKEWARM, PRAISE, _COMPLAINT)
        # A seller's praise is worth nothing, and a seller does not complain.
        self.stance = stance.clip(-1, 1) * self.is_review

    def candidates(self, probe: Probe, allowed_items: NDArray[np.bool_], count: int) -> NDArray[np.intp]:
        """The passages of the allowed items that are nearest in meaning, and those nearest in words."""
        allowed = np.repeat(allowed_items, self.passages.counts(len(allowed_items)))
        coverage = self.texts.keywords.coverage(probe.terms)
        worded = np.flatnonzero((coverage > 0) & allowed)
        if len(worded) > count:
            worded = worded[np.argpartition(-coverage[worded], count)[:count]]
        rows = np.sort(np.concatenate([self.texts.dense.nearest(probe.vector, count, allowed), worded]))
        return rows[np.diff(rows, prepend=-1) > 0]  # Several times as quick as `union1d`.

    def match(self, probe: Probe, rows: NDArray[np.intp]) -> Matches:
        texts = self.texts
        # Whoever wants a slow cooker does not take "slow" for a complaint.
        excused = np.zeros(len(rows), dtype=np.bool_)
        for term in set(probe.terms) - probe.denied:
            if self._lexicon.polarity_by_stem.get(term, 0) < 0:
                excused |= texts.mentioning(term, rows) & (texts.polarity[rows] >= -1)
        faulted = texts.marked(Mark.FAULTED, probe.terms, rows) & self.is_review[rows] & ~excused
        disputing = faulted | texts.disagreeing(probe, rows)
        # A sentence may fault one thing and praise another, and "no queue" only sounds like a complaint.
        favoured = texts.marked(Mark.PRAISED, probe.terms, rows) | texts.marked(Mark.DENIED, list(probe.denied), rows)
        return Matches(
            rows=rows,
            similarity=texts.dense.similarity(probe.vector, rows),
            coverage=texts.keywords.coverage(probe.terms, rows).clip(max=1),
            stance=self.stance[rows],
            disputing=disputing,
            against=disputing | (self._doubtful[rows] & self.is_review[rows] & ~favoured & ~excused),
        )


def _rest_of_review(stances: NDArray[np.float32], source: NDArray[np.intp]) -> NDArray[np.float32]:
    others = np.bincount(source, stances)[source] - stances
    return np.asarray(others / np.bincount(source)[source], dtype=np.float32)


def _shares_of_scale(ratings: NDArray[np.float32]) -> NDArray[np.float32]:
    highest = float(np.nan_to_num(ratings).max(initial=0))
    scale = next((scale for scale in _RATING_SCALES if highest <= scale), highest)
    return ratings / scale
