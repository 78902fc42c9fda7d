"""Finds the sentences that match a query, and tells whether each is for it or against it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kibitz.retrieval.index.compact import AnyVectors
from kibitz.retrieval.index.dense import DenseIndex, mean_by_group
from kibitz.retrieval.index.polarity_columns import read_polarities
from kibitz.retrieval.index.query import EncodedQuery
from kibitz.retrieval.index.sentences import Sentences
from kibitz.retrieval.index.text_index import TermMark, TextIndex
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
    """Columns, with a row for each sentence."""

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


class SentenceIndex(Stored):
    sentences: Sentences
    is_review: NDArray[np.bool_]
    texts: TextIndex
    sources: DenseIndex
    stance: NDArray[np.float32]
    _lexicon: SentimentLexicon
    _is_negative: NDArray[np.bool_]

    def __init__(
        self,
        sentences: Sentences,
        vectors: AnyVectors,
        lexicon: SentimentLexicon,
        examples: LabelledVectors,
        unrelated: float,
    ) -> None:
        self.sentences = sentences
        self.is_review = sentences.source_is_review[sentences.source]
        self.texts = TextIndex(read_polarities(sentences.texts, lexicon), vectors, unrelated)
        self.sources = DenseIndex(
            mean_by_group(vectors, sentences.lengths, sentences.source, len(sentences.source_ids)), unrelated
        )
        self._lexicon = lexicon
        own = tones(LabelledVectors(vectors, np.sign(self.texts.polarity)), examples)
        own = (own + _POLARITY_WEIGHT * self.texts.polarity.clip(-2, 1)).clip(-1, 1)
        rating = _shares_of_scale(sentences.source_ratings)[sentences.source]
        stance = own + _CONTEXT_WEIGHT * _rest_of_review(own, sentences.source)
        stance += np.nan_to_num(np.interp(rating, *_STANCE_BY_RATING))
        # In a lukewarm review, what is not plain praise is more often than not the reason for the rating.
        self._is_negative = stance < np.where(rating < _LUKEWARM, PRAISE, _COMPLAINT)
        # A description is the seller's own, so its tone does not count.
        self.stance = stance.clip(-1, 1) * self.is_review

    def candidates(self, query: EncodedQuery, allowed_items: NDArray[np.bool_], count: int) -> NDArray[np.intp]:
        """The sentences of the allowed items that are nearest in meaning, and those nearest in words."""
        allowed = np.repeat(allowed_items, self.sentences.counts(len(allowed_items)))
        coverage = self.texts.keywords.coverage(query.terms)
        worded = np.flatnonzero((coverage > 0) & allowed)
        if len(worded) > count:
            worded = worded[np.argpartition(-coverage[worded], count)[:count]]
        rows = np.sort(np.concatenate([self.texts.dense.nearest(query.vector, count, allowed), worded]))
        return rows[np.diff(rows, prepend=-1) > 0]  # Several times as quick as `union1d`.

    def match(self, query: EncodedQuery, rows: NDArray[np.intp]) -> Matches:
        texts = self.texts
        # Whoever wants a slow cooker does not take "slow" for a complaint.
        excused = np.zeros(len(rows), dtype=np.bool_)
        for term in set(query.terms) - query.denied:
            if self._lexicon.polarity_by_stem.get(term, 0) < 0:
                excused |= texts.mentioning(term, rows) & (texts.polarity[rows] >= -1)
        faulted = texts.marked(TermMark.FAULTED, query.terms, rows) & self.is_review[rows] & ~excused
        disputing = faulted | texts.disagreeing(query, rows)
        # A sentence may fault one thing and praise another, and "no queue" only sounds like a complaint.
        favoured = texts.marked(TermMark.PRAISED, query.terms, rows) | texts.marked(
            TermMark.DENIED, list(query.denied), rows
        )
        return Matches(
            rows=rows,
            similarity=texts.dense.similarity(query.vector, rows),
            coverage=texts.keywords.coverage(query.terms, rows).clip(max=1),
            stance=self.stance[rows],
            disputing=disputing,
            against=disputing | (self._is_negative[rows] & self.is_review[rows] & ~favoured & ~excused),
        )


def _rest_of_review(stances: NDArray[np.float32], source: NDArray[np.intp]) -> NDArray[np.float32]:
    others = np.bincount(source, stances)[source] - stances
    return np.asarray(others / np.bincount(source)[source], dtype=np.float32)


def _shares_of_scale(ratings: NDArray[np.float32]) -> NDArray[np.float32]:
    highest = float(np.nan_to_num(ratings).max(initial=0))
    scale = next((scale for scale in _RATING_SCALES if highest <= scale), highest)
    return ratings / scale
