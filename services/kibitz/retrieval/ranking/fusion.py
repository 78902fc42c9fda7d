"""One score for each item, from every aspect and from what the filters know."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from kibitz.retrieval.index.catalog_index import CatalogIndex
from kibitz.retrieval.ranking.aspects import Aspect
from kibitz.retrieval.ranking.support import mentions, review_support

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
        return Fit(1 - _either(metadata, mentions(index.prose, aspect.query, allowed)), {}, np.zeros_like(allowed))
    reviews = review_support(index.prose, aspect.query, allowed)
    support, contradiction = _either(metadata, reviews), _CONTRADICTION * _either(-metadata, -reviews)
    unmentioned = _UNMENTIONED_ABSENCE if aspect.query.denied.issuperset(aspect.query.terms) else _UNMENTIONED
    satisfaction = (unmentioned + (1 - unmentioned) * support) * (1 - contradiction)
    return Fit(satisfaction, {aspect.text: metadata >= _STATED}, support >= _RELATED)


def _either(metadata: NDArray[np.float32], reviews: NDArray[np.float64]) -> NDArray[np.float64]:
    unsupported = (1 - _METADATA_TRUST * metadata.clip(min=0)) * (1 - _REVIEW_TRUST * reviews.clip(min=0))
    return np.asarray(1 - unsupported, dtype=np.float64)
