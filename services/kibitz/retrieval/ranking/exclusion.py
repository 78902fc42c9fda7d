"""A hard "not" applied to prose. The rules have already applied it to names and short values."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kibitz.retrieval.index.catalog_index import CatalogIndex
from kibitz.retrieval.ranking.aspects import Aspect


def excluded_by(index: CatalogIndex, aspects: Sequence[Aspect]) -> list[tuple[Aspect, NDArray[np.bool_]]]:
    """For each hard "not", the items whose description or list of features says that they are that thing."""
    return [(aspect, _being(index, aspect)) for aspect in aspects if aspect.excludes]


def _being(index: CatalogIndex, aspect: Aspect) -> NDArray[np.bool_]:
    items = index.traits.stating_in_prose(aspect.probe)
    described = index.passages.texts.stating(aspect.probe) & ~index.passages.is_review
    items[index.passages.passages.item[described]] = True
    return items
