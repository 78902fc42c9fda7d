"""Turns "cheaper" or "closer" into a bound that only better items meet."""

import math
from collections.abc import Mapping, Sequence

from kibitz.contracts.stored.v1.catalog_pb2 import Comparison
from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_IS, STRENGTH_HARD, Bounds, Constraint
from kibitz.retrieval.rules.location.constraint import located, location_reply
from kibitz.retrieval.rules.location.filter import LocationFilter
from kibitz.retrieval.rules.numbers.filter import RangeFilter
from kibitz.retrieval.rules.numbers.levels import relative_bound
from kibitz.retrieval.rules.rulebook import Rulebook
from kibitz.shared.language.fields import label
from kibitz.shared.quantities import amount


def bound_for(
    rulebook: Rulebook, comparison: Comparison, wanted: Mapping[str, list[str]], shown: Sequence[int]
) -> Constraint | None:
    """None if the items shown have no such value, or if no item of the catalog has a better one."""
    if comparison.measure == "distance":
        return _distance_bound(rulebook, comparison.lower, wanted, shown)
    field = rulebook.measured_field(comparison.measure)
    if field is None:
        return None
    column = rulebook.measures.column(field)
    known = [position for position in shown if not column.unknown[position]]
    if not known:
        return None
    limit = float(column.least[known].min() if comparison.lower else column.top[known].max())
    if not (column.least < limit if comparison.lower else column.most > limit).any():
        return None
    roles = rulebook.catalog.spec.roles
    measure = "price" if field == roles.price else "rating" if field == roles.rating else label(field)
    declared = (
        rule for rule in rulebook.declared if isinstance(rule.filter, RangeFilter) and rule.filter.field == field
    )
    key = next((rule.keys[0] for rule in declared), measure)
    value = relative_bound(measure, comparison.lower, column.written(limit), rulebook.catalog.language)
    low, high = (None, limit) if comparison.lower else (limit, None)
    bounds = Bounds(
        low=low, high=high, unit=column.unit, excludes_low=not comparison.lower, excludes_high=comparison.lower
    )
    return _hard(key, value, bounds)


def _distance_bound(
    rulebook: Rulebook, lower: bool, wanted: Mapping[str, list[str]], shown: Sequence[int]
) -> Constraint | None:
    """The bound becomes part of the place, and so ends when the person names another."""
    rule = next((rule for rule in rulebook.declared if isinstance(rule.filter, LocationFilter)), None)
    key = next((key for key in rule.keys if wanted.get(key)), None) if rule else None
    if rule is None or key is None:
        return None
    locator = rulebook.locator
    query, place = locator.read(wanted[key]), located(locator, wanted[key])
    # The middle of a whole city is not what anyone wants to be closer to.
    is_precise = place and (place.anchors or query.named("area"))
    anchors = locator.anchors_of(place) if place and is_precise else ()
    distances = locator.coordinates.distances(anchors)[list(shown)].tolist() if anchors else []
    known = [distance for distance in distances if not math.isnan(distance)]
    if not known:
        return None
    language = rulebook.catalog.language
    limit = min(known) if lower else max(known)
    if lower and round(limit * 1000) == 0:
        return None
    written = amount(round(limit * 1000), "m", language) if limit < 1 else amount(limit, "km", language)
    bound = relative_bound("distance", lower, written, language)
    return _hard(key, location_reply("closer" if lower else "farther", language, bound=bound, place=query.text))


def _hard(key: str, value: str, bounds: Bounds | None = None) -> Constraint:
    return Constraint(key=key, value=value, bounds=bounds, operator=OPERATOR_IS, strength=STRENGTH_HARD, relative=True)
