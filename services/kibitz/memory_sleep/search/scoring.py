"""How well each entry of a partition answers a query.

A message seldom stands alone ("Which team?" "The Wolves!"), so it gets credit for the ones around it. The weights are
rounded from a logistic fit, and so a score is in log odds.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kibitz.memory_sleep.search.index import QueryFeatures
from kibitz.shared.language.text import is_character_pair
from kibitz.shared.models.encoders.encoder import Vectors

Rows = NDArray[np.intp]

_OWN_WORDS, _NEARBY_WORDS, _SESSION_WORDS = 1.0, 4.0, 2.0
# What a word is worth to the message so many places later.
_NEARBY = {-2: 0.5, -1: 0.5, 2: 0.6, 1: 0.8, 0: 1.0}
_SESSION_REACH = 8
_REACH = np.arange(-_SESSION_REACH, _SESSION_REACH + 1)[:, None]
# What the meaning of the message so many places later is worth.
_MEANING = {0: 7.0, -1: 2.5, 1: 1.5}
_BY_NAMED, _IN_MONTH, _ON_DAY, _OPENS, _ASKS = 3.0, 4.5, 3.5, 0.8, -0.7


@dataclass(frozen=True)
class Scores:
    """Keyword scores, to which `with_meaning` adds the similarity of vectors."""

    features: QueryFeatures
    values: Vectors
    coverage: Vectors
    """The share of the query's words that the entry itself has, a rare word weighing most."""

    def best(self, count: int) -> Rows:
        rows = np.arange(len(self.values))
        return rows if len(rows) <= count else np.argpartition(-self.values, count)[:count]

    def with_neighbours(self, rows: Rows) -> Rows:
        return np.unique(np.concatenate([_step(self.features, rows, offset) for offset in _MEANING]))

    def with_meaning(self, rows: Rows, similarity: Vectors) -> Vectors:
        """An entry stands in for a neighbour that it lacks."""
        around = sum(weight * similarity[_step(self.features, rows, offset)] for offset, weight in _MEANING.items())
        return self.values[rows] + around


def score(features: QueryFeatures, terms: dict[str, float]) -> Scores:
    size = len(features.ids)
    terms = {it: weight for it, weight in terms.items() if len(features.postings[it]) or not is_character_pair(it)}
    weights = {term: weight * _rarity(len(features.postings[term]), size) for term, weight in terms.items()}
    coverage, context = np.zeros(size, np.float32), np.zeros(size, np.float32)
    for term, rows in features.postings.items():
        if len(rows):
            share = weights[term] / sum(weights.values())
            coverage[rows] += share
            context += share * _credit_around(features, rows.astype(np.intp))
    opens = features.session == np.arange(size)
    values = _OWN_WORDS * coverage + context
    for weight, holds in (
        (_BY_NAMED, features.by_named),
        (_IN_MONTH, features.in_month),
        (_ON_DAY, features.on_day),
        (_OPENS, opens),
        (_ASKS, features.asks),
    ):
        values += np.float32(weight) * holds
    return Scores(features, values, coverage)


def _rarity(count: int, size: int) -> float:
    """A word that nobody said weighs as one said once, or on a small partition it would drown the others."""
    count = max(count, 1)
    return float(np.log1p((max(size, count) - count + 0.5) / (count + 0.5)))


def _credit_around(features: QueryFeatures, rows: Rows) -> Vectors:
    credit = np.zeros(len(features.ids), np.float32)
    reached = _step(features, rows, _REACH)
    credit[reached] = _SESSION_WORDS
    for offset, worth in _NEARBY.items():
        credit[reached[offset + _SESSION_REACH]] = _SESSION_WORDS + worth * _NEARBY_WORDS
    return credit


def _step(features: QueryFeatures, rows: Rows, offset: int | Rows) -> Rows:
    """A row stays where it is if the step would leave its session."""
    moved = np.minimum(np.maximum(rows + offset, 0), len(features.ids) - 1)
    return np.where(features.session[moved] == features.session[rows], moved, rows)
