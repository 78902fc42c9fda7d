"""Works out where a place is, from the catalog first and from the geocoder second."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kibitz.retrieval.rules.columns import column
from kibitz.retrieval.rules.location.geocoding import GeocoderUnavailableError, geocoded
from kibitz.retrieval.rules.location.geometry import Coordinates, Point, meeting_point, middle
from kibitz.retrieval.rules.location.query import PlaceQuery, read_place
from kibitz.retrieval.rules.words.phrases import PhraseIndex
from kibitz.shared.extensions import Catalog, Mask
from kibitz.shared.language.fields import entries
from kibitz.shared.language.places.gazetteer import Gazetteer, Mention
from kibitz.shared.language.places.streets import Street
from kibitz.shared.language.text import fold, words
from kibitz.shared.models.index_cache import NOT_CACHED, IndexFolder

REACH_KM = 50
_WIDEST_CROSSING_KM = 3


@dataclass(frozen=True)
class Location:
    members: Mask
    """The items that are there by their address."""
    is_specific: bool = False
    anchors: tuple[Point, ...] = ()
    """What distances are measured from."""


class Locator:
    def __init__(self, catalog: Catalog, derived: IndexFolder = NOT_CACHED) -> None:
        self._catalog = catalog
        items, roles = catalog.items, catalog.spec.roles
        self.gazetteer = derived.load_or_build(
            Gazetteer, lambda: Gazetteer([it.fields for it in items], *roles.address_columns), {}
        )
        self.coordinates = Coordinates(column(items, roles.latitude), column(items, roles.longitude))
        self.cities = self.gazetteer.names("city")
        self._members = {name: np.array(positions) for name, positions in self.gazetteer.members.items()}
        self.in_no_city = ~self.members_of(self.cities)
        self.in_no_area = ~self.members_of(self.gazetteer.names("area"))
        self._landmarks = PhraseIndex(([item.name] for item in items), catalog.language)
        self._addresses = PhraseIndex((entries(value) for value in column(items, roles.address)), catalog.language)
        self._has_geocoder = bool(catalog.spec.geocoder and self.coordinates.known.any())

    def read(self, values: Sequence[str]) -> PlaceQuery:
        return read_place(", ".join(values), self.gazetteer, self._catalog.spec.region, self._catalog.language)

    def locate(self, query: PlaceQuery) -> Location | None:
        """Raises `GeocoderUnavailableError` only if the catalog has nothing to fall back on."""
        district = self._district(query)
        if district is not None or not (query.ends_in_unknown_city and self.cities):
            inside = self._all() if district is None else district
            if spot := self._exact_place(query, inside):
                return spot
        area = self._whole_area(query, district)
        try:
            place = self._looked_up(query, district) or area
        except GeocoderUnavailableError:
            if area is None:
                raise
            place = area
        return replace(place, anchors=self.anchors_of(place)) if place and query.radius_km else place

    def anchors_of(self, place: Location) -> tuple[Point, ...]:
        """A city or an area is measured from its middle."""
        points = () if place.anchors else self._points(place.members)
        return (middle(points),) if points else place.anchors

    def members_of(self, names: Iterable[str]) -> Mask:
        members = ~self._all()
        for name in names:
            members[self._members[name]] = True
        return members

    def surroundings(self, members: Mask) -> Mask:
        """The cities that these items are in, with the items whose city is unknown."""
        cities = (name for name in self.cities if members[self._members[name]].any())
        return self.members_of(cities) | self.in_no_city

    def _district(self, query: PlaceQuery) -> Mask | None:
        cities, areas = (self.members_of(each.name for each in query.named(kind)) for kind in ("city", "area"))
        return next((members for members in (cities & areas, cities, areas) if members.any()), None)

    def _whole_area(self, query: PlaceQuery, district: Mask | None) -> Location | None:
        if district is not None:
            return Location(district)
        region = set(words(self._catalog.spec.region))
        names_region = bool(region) and region <= set(words(query.text))
        is_vague = not query.mentions and not query.unplaced
        if names_region or (is_vague and len(self.cities) < 2):
            return Location(self._all())
        # With no column for it, the city may be part of each address.
        in_address = self._addresses.items_with(() if self.cities else self._addresses.containing(query.unplaced))
        return Location(in_address) if in_address.any() else None

    def _exact_place(self, query: PlaceQuery, inside: Mask) -> Location | None:
        streets = [place for mention in query.named("street") if (place := self._crossing(mention, inside))]
        if streets:
            members = np.logical_or.reduce([place.members for place in streets])
            return Location(members, True, tuple(anchor for place in streets for anchor in place.anchors))
        coded = [at for each in query.named("postal_code") for at in self.gazetteer.with_postal_code(each.name)]
        for members in (
            self._mask(coded),
            self._landmarks.items_with(self._landmarks.equal_to(query.unplaced)),
            self._addresses.items_with(self._addresses.equal_to(query.unplaced) if self.cities else ()),
        ):
            if (members & inside).any():
                return Location(members & inside, True, self._points(members & inside))
        return None

    def _crossing(self, mention: Mention, inside: Mask) -> Location | None:
        """Where two streets meet. For one street, or two that do not meet, all the items on them."""
        streets = [positions for street in mention.streets if (positions := self._on(street, inside))]
        if not streets:
            return None
        points = [self.coordinates.of(positions) for positions in streets]
        if len(points) == 2 and all(points):
            point, gap_km = meeting_point(*points)
            if gap_km <= _WIDEST_CROSSING_KM:
                return Location(self.coordinates.distances((point,)) <= gap_km / 2 + 0.01, True, (point,))
        members = self._mask([position for positions in streets for position in positions])
        return Location(members, True, tuple(point for each in points for point in each))

    def _on(self, street: Street, inside: Mask) -> list[int]:
        """With a house number, only the nearest number on the street."""
        found = [(position, own.house) for position, own in self.gazetteer.on_street(street) if inside[position]]
        if street.house is not None:
            gaps = {at: abs(house - street.house) for at, house in found if house and self.coordinates.known[at]}
            if gaps:
                least = min(gaps.values())
                return [position for position, gap in gaps.items() if gap == least]
        return [position for position, _ in found]

    def _looked_up(self, query: PlaceQuery, district: Mask | None) -> Location | None:
        region = self._catalog.spec.region
        if not self._has_geocoder or query.is_plain:
            return None
        address = query.text if fold(region) in fold(query.text) else f"{query.text}, {region}"
        point = geocoded(fold(address))
        if point is None:
            return None
        near = self.coordinates.distances((point,)) <= REACH_KM
        return Location(~self._all(), True, (point,)) if (near if district is None else near & district).any() else None

    def _points(self, members: Mask) -> tuple[Point, ...]:
        return self.coordinates.of(np.flatnonzero(members).tolist())

    def _mask(self, positions: Sequence[int]) -> Mask:
        members = ~self._all()
        members[list(positions)] = True
        return members

    def _all(self) -> Mask:
        return np.ones(len(self._catalog.items), dtype=bool)
