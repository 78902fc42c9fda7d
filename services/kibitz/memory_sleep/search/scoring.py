"""How well each entry of a shelf answers a query.

A message seldom stands alone ("Which team?" "The Wolves!"), so it gets credit for the ones around it. The weights are
rounded from a logistic fit, and so a score is in log odds.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kibitz.memory_sleep.search.index import Evidence
from kibitz.shared.models.encoders.encoder import Vectors

Rows = NDArray[np.intp]

_OWN_WORDS, _NEARBY_WORDS, _STRETCH_WORDS = 1.0, 4.0, 2.0
# What a word is worth to the message so many places later.
_NEARBY = {-2: 0.5, -1: 0.5, 2: 0.6, 1: 0.8, 0: 1.0}
_STRETCH_REACH = 8
_REACH = np.arange(-_STRETCH_REACH, _STRETCH_REACH + 1)[:, None]
# What the meaning of the message so many places later is worth.
_MEANING = {0: 7.0, -1: 2.5, 1: 1.5}
_BY_NAMED, _IN_MONTH, _ON_DAY, _OPENS, _ASKS = 3.0, 4.5, 3.5, 0.8, -0.7


@dataclass(frozen=True)
class Scores:
    """Before meaning is weighed."""

    evidence: Evidence
    values: Vectors
    coverage: Vectors
    """The share of the query's words that the entry itself has, a rare word weighing most."""

    def best(self, count: int) -> Rows:
        rows = np.arange(len(self.values))
        return rows if len(rows) <= count else np.argpartition(-self.values, count)[:count]

    def with_neighbours(self, rows: Rows) -> Rows:
        return np.unique(np.concatenate([_step(self.evidence, rows, offset) for offset in _MEANING]))

    def with_meaning(self, rows: Rows, likeness: Vectors) -> Vectors:
        """An entry stands in for a neighbour that it lacks."""
        around = sum(weight * likeness[_step(self.evidence, rows, offset)] for offset, weight in _MEANING.items())
        return self.values[rows] + around


def score(evidence: Evidence, terms: dict[str, float]) -> Scores:
    size = len(evidence.ids)
    weights = {term: weight * _rarity(len(evidence.postings[term]), size) for term, weight in terms.items()}
    coverage, context = np.zeros(size, np.float32), np.zeros(size, np.float32)
    for term, rows in evidence.postings.items():
        if len(rows):
            share = weights[term] / sum(weights.values())
            coverage[rows] += share
            context += share * _credit_around(evidence, rows.astype(np.intp))
    opens = evidence.stretch == np.arange(size)
    values = _OWN_WORDS * coverage + context
    for weight, holds in (
        (_BY_NAMED, evidence.by_named),
        (_IN_MONTH, evidence.in_month),
        (_ON_DAY, evidence.on_day),
        (_OPENS, opens),
        (_ASKS, evidence.asks),
    ):
        values += np.float32(weight) * holds
    return Scores(evidence, values, coverage)


def _rarity(count: int, size: int) -> float:
    """A word that nobody said weighs as one said once, or on a small shelf it would drown the others."""
    count = max(count, 1)
    return float(np.log1p((max(size, count) - count + 0.5) / (count + 0.5)))


def _credit_around(evidence: Evidence, rows: Rows) -> Vectors:
    credit = np.zeros(len(evidence.ids), np.float32)
    reached = _step(evidence, rows, _REACH)
    credit[reached] = _STRETCH_WORDS
    for offset, worth in _NEARBY.items():
        credit[reached[offset + _STRETCH_REACH]] = _STRETCH_WORDS + worth * _NEARBY_WORDS
    return credit


def _step(evidence: Evidence, rows: Rows, offset: int | Rows) -> Rows:
    """A row stays where it is if the step would leave its stretch."""
    moved = np.minimum(np.maximum(rows + offset, 0), len(evidence.ids) - 1)
    return np.where(evidence.stretch[moved] == evidence.stretch[rows], moved, rows)
