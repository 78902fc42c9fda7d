"""Combines several people's constraints into one search, and finds those that conflict."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import combinations

from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_NOT, STRENGTH_SOFT, Constraint, DialogueState
from kibitz.shared.agents.agent import CatalogSpec
from kibitz.shared.agents.turns.commands import bounds_of, stated_range
from kibitz.shared.language.text import fold
from kibitz.shared.quantities import Range, describe

MAX_NAMED_CONFLICTS = 3


def conflicts(catalog: CatalogSpec, state: DialogueState) -> Iterator[tuple[Constraint, Constraint]]:
    """Pairs of different people's demands that no item may be able to meet together."""
    for one, other in combinations(state.constraints, 2):
        if one.speaker and other.speaker and one.speaker != other.speaker and _clash(catalog, one, other):
            yield one, other


def _clash(catalog: CatalogSpec, one: Constraint, other: Constraint) -> bool:
    if fold(one.value) == fold(other.value):
        return one.operator != other.operator
    if one.key != other.key or not (_is_demand(one) and _is_demand(other)):
        return False
    if ranges := _ranges(catalog, [one, other]):
        return _overlap(ranges) is None
    spec = catalog.constraint(one.key)
    return spec is not None and not spec.cumulative


def joint_state(catalog: CatalogSpec, state: DialogueState, language: str) -> DialogueState:
    """The state to search with. An exclusion beats a wish, and bounds that overlap are intersected."""
    vetoed = {fold(each.value) for each in state.constraints if each.operator == OPERATOR_NOT}
    kept = [each for each in state.constraints if each.operator == OPERATOR_NOT or fold(each.value) not in vetoed]
    for key in {each.key for each in kept}:
        demands = [each for each in kept if each.key == key and _is_demand(each)]
        ranges = _ranges(catalog, demands) if len({each.speaker for each in demands}) > 1 else None
        if ranges and (common := _overlap(ranges)):
            joint = Constraint(
                key=key,
                value=describe(common, language),
                bounds=bounds_of(common),
                operator=demands[0].operator,
                strength=demands[0].strength,
            )
            kept = [each for each in kept if each not in demands] + [joint]
    result = deepcopy(state)
    del result.constraints[:]
    result.constraints.extend(kept)
    return result


def _is_demand(constraint: Constraint) -> bool:
    return constraint.operator != OPERATOR_NOT and constraint.strength != STRENGTH_SOFT


def _ranges(catalog: CatalogSpec, demands: Sequence[Constraint]) -> list[Range] | None:
    if demands[0].key not in catalog.filter_keys("value_range"):
        return None
    ranges = [found for each in demands if (found := stated_range(each))]
    return ranges if len(ranges) == len(demands) else None


def _overlap(ranges: Sequence[Range]) -> Range | None:
    common: Range | None = ranges[0]
    for other in ranges[1:]:
        common = common and common.intersection(other)
    return common
