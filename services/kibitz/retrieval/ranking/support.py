"""Late fusion: from the passages that match an aspect to how well each item's reviews support it."""

import numpy as np
from numpy.typing import NDArray

from kibitz.retrieval.index.passage_index import Matches, PassageIndex
from kibitz.retrieval.index.probe import Probe

_CANDIDATES = 3000
# Between these relevances, a passage goes from beside the point to plainly about the aspect.
_UNRELATED, _PLAIN = 0.2, 0.7
_RANK_DECAY = 0.7
_HALF_SUPPORT = 0.5
_PRAISE_BONUS = 0.25
_COMPLAINT_WEIGHT = 0.7


def review_support(index: PassageIndex, probe: Probe, allowed: NDArray[np.bool_]) -> NDArray[np.float64]:
    """For each item, from -1 where reviewers only complain of the aspect to 1 where many praise it."""
    matches = index.match(probe, index.candidates(probe, allowed, _CANDIDATES))
    strength = _strength(matches)
    praise = _pooled(index, matches, strength * ~matches.against * (1 + _PRAISE_BONUS * matches.stance), len(allowed))
    complaint = _COMPLAINT_WEIGHT * _pooled(index, matches, strength * matches.against, len(allowed))
    return (praise - complaint) / (praise + complaint + _HALF_SUPPORT)


def mentions(index: PassageIndex, probe: Probe, allowed: NDArray[np.bool_]) -> NDArray[np.float64]:
    """For each item, from 0 to 1, how much its reviews say that it has the thing, liked or not."""
    matches = index.match(probe, index.candidates(probe, allowed, _CANDIDATES))
    affirmed = index.texts.stating(probe)[matches.rows]
    mass = _pooled(index, matches, _strength(matches) * affirmed, len(allowed))
    return mass / (mass + _HALF_SUPPORT)


def _strength(matches: Matches) -> NDArray[np.float64]:
    return np.interp(matches.relevance, (_UNRELATED, _PLAIN), (0, 1)) ** 2


def _pooled(index: PassageIndex, matches: Matches, values: NDArray[np.float64], items: int) -> NDArray[np.float64]:
    """A sum in which each review counts once, by its best passage, and each further review counts less."""
    order = np.argsort(-values)[: np.count_nonzero(values)]
    _, best_of_source = np.unique(index.passages.source[matches.rows[order]], return_index=True)
    order = order[np.sort(best_of_source)]
    order = order[np.argsort(index.passages.item[matches.rows[order]], kind="stable")]
    item = index.passages.item[matches.rows[order]]
    rank = np.arange(len(item)) - np.searchsorted(item, item)
    return np.bincount(item, values[order] / (1 + rank) ** _RANK_DECAY, minlength=items).astype(np.float64)
