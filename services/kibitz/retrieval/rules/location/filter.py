"""The `location` filter."""

from collections.abc import Sequence

import numpy as np

from kibitz.retrieval.rules.location.atlas import REACH_KM, Atlas, Place
from kibitz.retrieval.rules.location.geocoding import GeocoderUnavailableError
from kibitz.retrieval.rules.location.reading import Reading
from kibitz.retrieval.rules.numbers.wording import is_relative
from kibitz.shared.extensions import Catalog, Filter, Mask, Verdict

_RINGS_KM = (2, 5, 10, 25, REACH_KM)
_AVOIDED_KM = 0.3


class LocationFilter(Filter):
    def __init__(self, catalog: Catalog, atlas: Atlas) -> None:
        super().__init__(catalog, "")
        self._atlas = atlas
        self._none = np.zeros(len(catalog.items), dtype=bool)

    def wanted(self, values: Sequence[str], candidates: Mask) -> Verdict:
        reading = self._atlas.read(values)
        try:
            place = self._atlas.locate(reading)
        except GeocoderUnavailableError:
            return Verdict(self._none, ~self._none)
        if place is None:
            return Verdict(self._none, self._none)
        if place.anchors:
            return self._by_distance(place, reading, candidates, any(map(is_relative, values)))
        if not place.is_specific:
            return Verdict(place.members, self._unplaced(reading) & ~place.members)
        if (place.members & candidates).any():
            return Verdict(place.members, self._none)
        # With no coordinates, the rest of the city may or may not be near.
        return Verdict(place.members, self._atlas.surroundings(place.members) & ~place.members)

    def unwanted(self, values: Sequence[str]) -> Verdict:
        matches, unknown = self._none.copy(), self._none.copy()
        for value in values:
            reading = self._atlas.read([value])
            try:
                place = self._atlas.locate(reading)
            except GeocoderUnavailableError:
                place = None
            # "Not downtown" must not fall back to the whole city.
            if place is None or not (place.is_specific or (reading.is_plain and reading.mentions)):
                unknown[:] = True
            elif place.anchors and (reading.radius_km or not place.members.any()):
                distances = self._atlas.coordinates.distances(place.anchors)
                matches |= distances <= (reading.radius_km.most if reading.radius_km else _AVOIDED_KM)
                unknown |= np.isnan(distances)
            else:
                matches |= place.members
                unknown |= self._unplaced(reading)
        return Verdict(matches, unknown & ~matches)

    def _by_distance(self, place: Place, reading: Reading, candidates: Mask, must_be_known: bool) -> Verdict:
        distances = self._atlas.coordinates.distances(place.anchors)
        unknown = np.isnan(distances) & self._atlas.surroundings(place.members | (distances <= _RINGS_KM[0]))
        if radius := reading.radius_km:
            matches = (distances >= radius.least) & (distances <= radius.most)
            return Verdict(matches, self._none if must_be_known else unknown, distance_km=distances)
        for ring_km in _RINGS_KM:
            matches = place.members | (distances <= ring_km)
            if (matches & candidates).any():
                break
        return Verdict(matches, unknown & ~matches, distance_km=distances)

    def _unplaced(self, reading: Reading) -> Mask:
        """The items that lack the kind of place that was named."""
        if reading.named("area"):
            cities = [each.name for each in reading.named("city")] or self._atlas.cities
            return self._atlas.in_no_area & (self._atlas.members_of(cities) | self._atlas.in_no_city)
        return self._atlas.in_no_city if reading.named("city") else self._none
