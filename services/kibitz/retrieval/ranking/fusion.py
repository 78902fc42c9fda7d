"""One score for each item: from its reviews and metadata for every aspect, and from what the filters know."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from kibitz.retrieval.index.catalog_index import CatalogIndex
from kibitz.retrieval.index.query import EncodedQuery
from kibitz.retrieval.index.sentence_index import Matches, SentenceIndex
from kibitz.retrieval.ranking.aspects import Aspect
from kibitz.retrieval.rules.selection import Selection

_METADATA_TRUST = 0.7
_REVIEW_TRUST = 0.9
# What an aspect scores when no text mentions it. Being contradicted is worse.
_UNMENTIONED = 0.12
# Few reviewers trouble to say that a place is "not noisy".
_UNMENTIONED_ABSENCE = 0.35
_CONTRADICTION = 0.6
_STATED = 0.66
_RELATED = 0.1
# From this size, the work is mostly in numpy and FAISS, which let other threads run.
_SENTENCES_WORTH_THREADS = 50_000
_MOST_THREADS = 4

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

_UNREVIEWED = 0.8
_REPUTATION_WEIGHT = 0.1
_PRIOR_SENTENCES = 10
_UNCERTAIN = 0.5
_LOOSE = 0.1
_PREFERENCE_WEIGHT = 0.15
_FARTHEST = 0.5
_HALFWAY_KM = 1.5


@dataclass(frozen=True)
class Fit:
    scores: NDArray[np.float64]
    stated: dict[str, NDArray[np.bool_]]
    """For each wanted aspect's text, the items whose metadata says so."""
    related: NDArray[np.bool_]
    """The items whose data or reviews match any wanted aspect, however weakly."""


def fit_of(index: CatalogIndex, aspects: Sequence[Aspect], allowed: NDArray[np.bool_]) -> Fit:
    """A weighted geometric mean, so that excelling in one aspect does not make up for missing another."""
    judge = partial(_fit_to, index, allowed)
    if len(aspects) > 1 and index.prose.texts.size > _SENTENCES_WORTH_THREADS:
        with ThreadPoolExecutor(min(len(aspects), _MOST_THREADS), "aspect") as threads:
            fits = list(threads.map(judge, aspects))
    else:
        fits = list(map(judge, aspects))
    logarithms = np.zeros(len(allowed))
    stated: dict[str, NDArray[np.bool_]] = {}
    related = np.zeros(len(allowed), dtype=np.bool_)
    for aspect, fit in zip(aspects, fits, strict=True):
        logarithms += aspect.weight * np.log(fit.scores)
        stated |= fit.stated
        related |= fit.related
    return Fit(np.exp(logarithms / (sum(aspect.weight for aspect in aspects) or 1)), stated, related)


def _fit_to(index: CatalogIndex, allowed: NDArray[np.bool_], aspect: Aspect) -> Fit:
    metadata = index.traits.support(aspect.query)
    if aspect.unwanted:
        return Fit(1 - _either(metadata, _mentions(index.prose, aspect.query, allowed)), {}, np.zeros_like(allowed))
    reviews = _review_support(index.prose, aspect.query, allowed)
    support, contradiction = _either(metadata, reviews), _CONTRADICTION * _either(-metadata, -reviews)
    unmentioned = _UNMENTIONED_ABSENCE if aspect.query.denied.issuperset(aspect.query.terms) else _UNMENTIONED
    satisfaction = (unmentioned + (1 - unmentioned) * support) * (1 - contradiction)
    return Fit(satisfaction, {aspect.text: metadata >= _STATED}, support >= _RELATED)


def _either(metadata: NDArray[np.float32], reviews: NDArray[np.float64]) -> NDArray[np.float64]:
    unsupported = (1 - _METADATA_TRUST * metadata.clip(min=0)) * (1 - _REVIEW_TRUST * reviews.clip(min=0))
    return np.asarray(1 - unsupported, dtype=np.float64)


def _review_support(index: SentenceIndex, query: EncodedQuery, allowed: NDArray[np.bool_]) -> NDArray[np.float64]:
    """For each item, from -1 where reviewers only complain of the aspect to 1 where many praise it."""
    matches = index.match(query, index.candidates(query, allowed, _CANDIDATES))
    strength = _strength(index, query, matches)
    praise = _pooled(index, matches, strength * ~matches.against * (1 + _PRAISE_BONUS * matches.stance), len(allowed))
    praise *= _completeness(index, query, len(allowed))
    severity = matches.against * np.interp(matches.stance, *_SEVERITY_BY_STANCE)
    complaint = _pooled(index, matches, strength * severity, len(allowed))
    return (praise - complaint) / (praise + complaint + _HALF_SUPPORT)


def _mentions(index: SentenceIndex, query: EncodedQuery, allowed: NDArray[np.bool_]) -> NDArray[np.float64]:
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
    covered = np.zeros(items)
    for term, share in keywords.shares(query.terms):
        has_it = np.zeros(items, dtype=np.bool_)
        has_it[index.sentences.item.take(keywords.rows_with(term))] = True
        covered += has_it * share
    return _WORDLESS + (1 - _WORDLESS) * covered**2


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


def reputation(index: CatalogIndex, rating_field: str | None) -> NDArray[np.float64]:
    """A factor near 1, which favours what has reviews, and breaks ties by how well it is liked and rated."""
    prose, size = index.prose, len(index.items)
    reviewed = prose.sentences.item[prose.is_review]
    count = np.bincount(reviewed, minlength=size)
    liking = np.bincount(reviewed, prose.stance[prose.is_review], minlength=size) / (count + _PRIOR_SENTENCES)
    values = (item.fields.get(rating_field or "") for item in index.items)
    ratings = np.array([value if isinstance(value, int | float) else np.nan for value in values], dtype=np.float64)
    rated = np.nan_to_num(ratings / max(np.nan_to_num(ratings).max(initial=0), 1), nan=0.6)
    return np.asarray(np.where(count > 0, 1, _UNREVIEWED) * (1 + _REPUTATION_WEIGHT * (liking + rated - 1)))


def filter_factor(selection: Selection) -> NDArray[np.float64]:
    """A factor up to 1, which favours what is near, sure to pass the filters, and meets soft bounds."""
    factor = np.where(selection.certain, 1, _UNCERTAIN) * (1 - _PREFERENCE_WEIGHT * (1 - selection.preference))
    factor *= np.where(selection.loose, _LOOSE, 1)
    if selection.distance_km is not None:
        nearness = np.nan_to_num(_HALFWAY_KM / (_HALFWAY_KM + selection.distance_km))
        factor *= _FARTHEST + (1 - _FARTHEST) * nearness
    return np.asarray(factor, dtype=np.float64)
