"""The `location` filter."""

from collections.abc import Sequence

import numpy as np

from kibitz.retrieval.rules.location.geocoding import GeocoderUnavailableError
from kibitz.retrieval.rules.location.locator import REACH_KM, Location, Locator
from kibitz.retrieval.rules.location.query import PlaceQuery
from kibitz.retrieval.rules.numbers.levels import is_relative
from kibitz.shared.extensions import Catalog, Filter, Mask, Verdict

_RINGS_KM = (2, 5, 10, 25, REACH_KM)
_AVOIDED_KM = 0.3


class LocationFilter(Filter):
    def __init__(self, catalog: Catalog, locator: Locator) -> None:
        super().__init__(catalog, "")
        self._locator = locator
        self._none = np.zeros(len(catalog.items), dtype=bool)

    def wanted(self, values: Sequence[str], candidates: Mask) -> Verdict:
        query = self._locator.read(values)
        try:
            place = self._locator.locate(query)
        except GeocoderUnavailableError:
            return Verdict(self._none, ~self._none)
        if place is None:
            return Verdict(self._none, self._none)
        if place.anchors:
            return self._by_distance(place, query, candidates, any(map(is_relative, values)))
        if not place.is_specific:
            return Verdict(place.members, self._unplaced(query) & ~place.members)
        if (place.members & candidates).any():
            return Verdict(place.members, self._none)
        # With no coordinates, the rest of the city may or may not be near.
        return Verdict(place.members, self._locator.surroundings(place.members) & ~place.members)

    def unwanted(self, values: Sequence[str]) -> Verdict:
        matches, unknown = self._none.copy(), self._none.copy()
        for value in values:
            query = self._locator.read([value])
            try:
                place = self._locator.locate(query)
            except GeocoderUnavailableError:
                place = None
            # "Not downtown" must not fall back to the whole city.
            if place is None or not (place.is_specific or (query.is_plain and query.mentions)):
                unknown[:] = True
            elif place.anchors and (query.radius_km or not place.members.any()):
                distances = self._locator.coordinates.distances(place.anchors)
                matches |= distances <= (query.radius_km.most if query.radius_km else _AVOIDED_KM)
                unknown |= np.isnan(distances)
            else:
                matches |= place.members
                unknown |= self._unplaced(query)
        return Verdict(matches, unknown & ~matches)

    def _by_distance(self, place: Location, query: PlaceQuery, candidates: Mask, must_be_known: bool) -> Verdict:
        distances = self._locator.coordinates.distances(place.anchors)
        unknown = np.isnan(distances) & self._locator.surroundings(place.members | (distances <= _RINGS_KM[0]))
        if radius := query.radius_km:
            matches = (distances >= radius.least) & (distances <= radius.most)
            return Verdict(matches, self._none if must_be_known else unknown, distance_km=distances)
        for ring_km in _RINGS_KM:
            matches = place.members | (distances <= ring_km)
            if (matches & candidates).any():
                break
        return Verdict(matches, unknown & ~matches, distance_km=distances)

    def _unplaced(self, query: PlaceQuery) -> Mask:
        """The items that lack the kind of place that was named."""
        if query.named("area"):
            cities = [each.name for each in query.named("city")] or self._locator.cities
            return self._locator.in_no_area & (self._locator.members_of(cities) | self._locator.in_no_city)
        return self._locator.in_no_city if query.named("city") else self._none
