"""The factors of an item's score that do not depend on the words of the request."""

import numpy as np
from numpy.typing import NDArray

from kibitz.retrieval.index.catalog_index import CatalogIndex
from kibitz.retrieval.rules.selection import Selection

_UNREVIEWED = 0.8
_REPUTATION_WEIGHT = 0.1
_PRIOR_SENTENCES = 10
_UNCERTAIN = 0.5
_LOOSE = 0.1
_PREFERENCE_WEIGHT = 0.15
_FARTHEST = 0.5
_HALFWAY_KM = 1.5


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
