"""Says which of several items is cheapest, nearest or best rated."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from kibitz.contracts.stored.v1.catalog_pb2 import Fact
from kibitz.shared.language.loader import language_data
from kibitz.shared.quantities import amount


def leaders(values: Mapping[int, tuple[float, ...]], lower: bool) -> list[int]:
    """Several in a tie. None if there is nothing to compare, or if a missing value might be the best."""
    if len(values) < 2 or any(math.isnan(value[0]) for value in values.values()):
        return []
    best = min(values.values()) if lower else max(values.values())
    return [position for position, value in values.items() if value == best]


def distance_facts(distance_km: NDArray[np.float64], position: int, language: str) -> list[Fact]:
    kilometres = float(distance_km[position])
    if math.isnan(kilometres):
        return []
    value = (
        amount(round(kilometres * 1000), "m", language)
        if kilometres < 1
        else amount(round(kilometres, 1), "km", language)
    )
    return [Fact(field="distance", label=language_data(language, "replies.phrases.distance_label"), value=value)]
