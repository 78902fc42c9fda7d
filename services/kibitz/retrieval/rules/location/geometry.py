"""Distances on the globe."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from pydantic import JsonValue

from kibitz.shared.extensions import Mask

Point = tuple[float, float]
"""Latitude and longitude, in degrees."""

_EARTH_RADIUS_KM = 6371.0088
_MOST_ANCHORS = 128


class Coordinates:
    def __init__(self, latitudes: Sequence[JsonValue], longitudes: Sequence[JsonValue]) -> None:
        self._points = np.array([[_degrees(value) for value in values] for values in (latitudes, longitudes)]).T
        # Exports put 0, 0 where they have no position.
        self.known: Mask = (np.abs(self._points) <= (90, 180)).all(axis=1) & self._points.any(axis=1)
        self._points[~self.known] = np.nan
        self._vectors = _on_unit_sphere(self._points)
        self.distances = lru_cache(maxsize=32)(self._distances)

    def of(self, positions: Sequence[int]) -> tuple[Point, ...]:
        """Those that are known, evenly thinned if they are many."""
        points = self._points[list(positions)]
        points = np.unique(points[~np.isnan(points[:, 0])], axis=0)
        return tuple(map(tuple, points[:: len(points) // _MOST_ANCHORS + 1].tolist()))

    def _distances(self, anchors: tuple[Point, ...]) -> NDArray[np.float64]:
        """Each item's kilometres to the nearest anchor, to the metre; NaN where its position is unknown."""
        cosines = np.full(len(self._points), -1.0)
        for anchor in _on_unit_sphere(np.array(anchors)):
            np.maximum(cosines, self._vectors @ anchor, out=cosines)
        return np.round(_kilometres(cosines), 3)


def middle(points: Sequence[Point]) -> Point:
    latitude, longitude = np.median(points, axis=0).tolist()
    return latitude, longitude


def meeting_point(first: Sequence[Point], second: Sequence[Point]) -> tuple[Point, float]:
    """Halfway between the nearest points of two streets, and the kilometres between those."""
    cosines = _on_unit_sphere(np.array(first)) @ _on_unit_sphere(np.array(second)).T
    row, column = divmod(int(cosines.argmax()), len(second))
    return middle([first[row], second[column]]), float(_kilometres(cosines)[row, column])


def _kilometres(cosines: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.arccos(np.clip(cosines, -1, 1)) * _EARTH_RADIUS_KM


def _on_unit_sphere(points: NDArray[np.float64]) -> NDArray[np.float64]:
    latitude, longitude = np.radians(points).T
    return np.column_stack(
        [np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)]
    )


def _degrees(value: JsonValue) -> float:
    try:
        return float(str(value).replace(",", "."))
    except ValueError:
        return np.nan
