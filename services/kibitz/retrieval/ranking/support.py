"""Late fusion: from the sentences that match an aspect to how well each item's reviews support it."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from kibitz.retrieval.index.query import EncodedQuery
from kibitz.retrieval.index.sentence_index import Matches, SentenceIndex

_CANDIDATES = 3000
# Between these relevances, a sentence goes from beside the point to plainly about the aspect.
_UNRELATED, _PLAIN = 0.2, 0.7
_CONTEXT_SHARE = 0.5
_WORDLESS = 0.6
_RANK_DECAY = 0.5
# An item with many reviews has many chances to match, and is marked down by this power of their length.
_VOLUME_DISCOUNT = 0.2
_FEW_SENTENCES = 20
_HALF_SUPPORT = 0.5
_PRAISE_BONUS = 0.25
# A denial in a cheerful sentence is seldom a complaint: "I have never had soup like it".
_SEVERITY_BY_STANCE = (-0.7, 0), (0.4, 0)


def review_support(index: SentenceIndex, query: EncodedQuery, allowed: NDArray[np.bool_]) -> NDArray[np.float64]:
    """For each item, from -1 where reviewers only complain of the aspect to 1 where many praise it."""
    matches = index.match(query, index.candidates(query, allowed, _CANDIDATES))
    strength = _strength(index, query, matches)
    praise = _pooled(index, matches, strength * ~matches.against * (1 + _PRAISE_BONUS * matches.stance), len(allowed))
    praise *= _completeness(index, query, len(allowed))
    severity = matches.against * np.interp(matches.stance, *_SEVERITY_BY_STANCE)
    complaint = _pooled(index, matches, strength * severity, len(allowed))
    return (praise - complaint) / (praise + complaint + _HALF_SUPPORT)


def mentions(index: SentenceIndex, query: EncodedQuery, allowed: NDArray[np.bool_]) -> NDArray[np.float64]:
    """For each item, from 0 to 1, how much its reviews say that it has the thing, liked or not."""
    matches = index.match(query, index.candidates(query, allowed, _CANDIDATES))
    affirmed = index.texts.stating(query, matches.rows)
    mass = _pooled(index, matches, _strength(index, query, matches) * affirmed, len(allowed))
    return mass / (mass + _HALF_SUPPORT)


def _strength(index: SentenceIndex, query: EncodedQuery, matches: Matches) -> NDArray[np.float64]:
    """How well each sentence matches. It counts for more if its whole review is about the aspect."""
    context = index.sources.similarity(query.vector, index.sentences.source[matches.rows])
    in_context = replace(matches, similarity=(1 - _CONTEXT_SHARE) * matches.similarity + _CONTEXT_SHARE * context)
    return np.interp(in_context.relevance, (_UNRELATED, _PLAIN), (0, 1)) ** 2


def _completeness(index: SentenceIndex, query: EncodedQuery, items: int) -> NDArray[np.float64]:
    """A factor for how many of the terms an item's reviews have: praise of burgers says little of "vegan burgers"."""
    keywords = index.texts.keywords
    rarities = [keywords.rarity(term) for term in query.terms]
    share = np.zeros(items)
    for term, rarity in zip(query.terms, rarities, strict=True):
        has_it = np.zeros(items, dtype=np.bool_)
        has_it[index.sentences.item.take(keywords.rows_with(term))] = True
        share += has_it * (rarity / sum(rarities))
    return _WORDLESS + (1 - _WORDLESS) * share**2


def _pooled(index: SentenceIndex, matches: Matches, values: NDArray[np.float64], items: int) -> NDArray[np.float64]:
    """A sum in which each review counts once, by its best sentence, and each further review counts less."""
    order = np.argsort(-values)[: np.count_nonzero(values)]
    _, best_of_source = np.unique(index.sentences.source[matches.rows[order]], return_index=True)
    order = order[np.sort(best_of_source)]
    order = order[np.argsort(index.sentences.item[matches.rows[order]], kind="stable")]
    item = index.sentences.item[matches.rows[order]]
    rank = np.arange(len(item)) - np.searchsorted(item, item)
    volume = (1 + index.sentences.counts(items)[item] / _FEW_SENTENCES) ** _VOLUME_DISCOUNT
    pooled = np.bincount(item, values[order] / (1 + rank) ** _RANK_DECAY / volume, minlength=items)
    return np.asarray(pooled, dtype=np.float64)
