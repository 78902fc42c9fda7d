"""Late fusion: from the passages that match an aspect to how well each item's reviews support it."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from kibitz.retrieval.index.passage_index import Matches, PassageIndex
from kibitz.retrieval.index.probe import Probe

_CANDIDATES = 3000
# Between these relevances, a passage goes from beside the point to plainly about the aspect.
_UNRELATED, _PLAIN = 0.2, 0.7
_CONTEXT_SHARE = 0.5
_WORDLESS = 0.6
_RANK_DECAY = 0.5
# An item with many reviews has many chances to match, and is marked down by this power of their length.
_VOLUME_DISCOUNT = 0.2
_FEW_PASSAGES = 20
_HALF_SUPPORT = 0.5
_PRAISE_BONUS = 0.25
# A denial in a cheerful sentence is seldom a complaint: "I have never had soup like it".
_SEVERITY_BY_STANCE = (-0.7, 0), (0.4, 0)


def review_support(index: PassageIndex, probe: Probe, allowed: NDArray[np.bool_]) -> NDArray[np.float64]:
    """For each item, from -1 where reviewers only complain of the aspect to 1 where many praise it."""
    matches = index.match(probe, index.candidates(probe, allowed, _CANDIDATES))
    strength = _strength(index, probe, matches)
    praise = _pooled(index, matches, strength * ~matches.against * (1 + _PRAISE_BONUS * matches.stance), len(allowed))
    praise *= _completeness(index, probe, len(allowed))
    severity = matches.against * np.interp(matches.stance, *_SEVERITY_BY_STANCE)
    complaint = _pooled(index, matches, strength * severity, len(allowed))
    return (praise - complaint) / (praise + complaint + _HALF_SUPPORT)


def mentions(index: PassageIndex, probe: Probe, allowed: NDArray[np.bool_]) -> NDArray[np.float64]:
    """For each item, from 0 to 1, how much its reviews say that it has the thing, liked or not."""
    matches = index.match(probe, index.candidates(probe, allowed, _CANDIDATES))
    affirmed = index.texts.stating(probe, matches.rows)
    mass = _pooled(index, matches, _strength(index, probe, matches) * affirmed, len(allowed))
    return mass / (mass + _HALF_SUPPORT)


def _strength(index: PassageIndex, probe: Probe, matches: Matches) -> NDArray[np.float64]:
    """A sentence counts more in a review that is about the aspect than as an aside."""
    context = index.sources.similarity(probe.vector, index.passages.source[matches.rows])
    in_context = replace(matches, similarity=(1 - _CONTEXT_SHARE) * matches.similarity + _CONTEXT_SHARE * context)
    return np.interp(in_context.relevance, (_UNRELATED, _PLAIN), (0, 1)) ** 2


def _completeness(index: PassageIndex, probe: Probe, items: int) -> NDArray[np.float64]:
    """Any amount of praise for burgers says little for "vegan burgers" if no review has the word "vegan"."""
    keywords = index.texts.keywords
    rarities = [keywords.rarity(term) for term in probe.terms]
    share = np.zeros(items)
    for term, rarity in zip(probe.terms, rarities, strict=True):
        has_it = np.zeros(items, dtype=np.bool_)
        has_it[index.passages.item.take(keywords.rows_with(term))] = True
        share += has_it * (rarity / sum(rarities))
    return _WORDLESS + (1 - _WORDLESS) * share**2


def _pooled(index: PassageIndex, matches: Matches, values: NDArray[np.float64], items: int) -> NDArray[np.float64]:
    """A sum in which each review counts once, by its best passage, and each further review counts less."""
    order = np.argsort(-values)[: np.count_nonzero(values)]
    _, best_of_source = np.unique(index.passages.source[matches.rows[order]], return_index=True)
    order = order[np.sort(best_of_source)]
    order = order[np.argsort(index.passages.item[matches.rows[order]], kind="stable")]
    item = index.passages.item[matches.rows[order]]
    rank = np.arange(len(item)) - np.searchsorted(item, item)
    volume = (1 + index.passages.counts(items)[item] / _FEW_PASSAGES) ** _VOLUME_DISCOUNT
    pooled = np.bincount(item, values[order] / (1 + rank) ** _RANK_DECAY / volume, minlength=items)
    return np.asarray(pooled, dtype=np.float64)
