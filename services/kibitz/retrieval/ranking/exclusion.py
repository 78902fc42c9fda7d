"""A hard "not" applied to prose. The rules have already applied it to names and short values."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kibitz.contracts.v1.retrieval_pb2 import Relaxation, Shortfall
from kibitz.retrieval.index.catalog_index import CatalogIndex
from kibitz.retrieval.ranking.aspects import Aspect
from kibitz.shared.language.loader import language_data


def excluded_by(index: CatalogIndex, aspects: Sequence[Aspect]) -> list[tuple[Aspect, NDArray[np.bool_]]]:
    """For each hard "not", the items whose description or list of features says that they are that thing."""
    return [(aspect, _described_as(index, aspect)) for aspect in aspects if aspect.excludes]


def shortfall_of(
    exclusions: Sequence[tuple[Aspect, NDArray[np.bool_]]], allowed: NDArray[np.bool_], language_code: str
) -> Shortfall:
    """For when they leave none of the items that the rules allow."""
    negation = language_data(language_code, "replies.not")
    relaxations = []
    for key in dict.fromkeys(aspect.key for aspect, _ in exclusions):
        others = [~excluded for aspect, excluded in exclusions if aspect.key != key]
        if count := int(np.all([allowed, *others], axis=0).sum()):
            values = [negation.format(value=aspect.text) for aspect, _ in exclusions if aspect.key == key]
            relaxations.append(Relaxation(key=key, values=values, item_count=count))
    return Shortfall(relaxations=sorted(relaxations, key=lambda relaxation: -relaxation.item_count))


def _described_as(index: CatalogIndex, aspect: Aspect) -> NDArray[np.bool_]:
    items = index.traits.stating_in_prose(aspect.query)
    described = index.prose.texts.stating(aspect.query) & ~index.prose.is_review
    items[index.prose.sentences.item[described]] = True
    return items
