"""Makes one range of the bounds that a person gives over several messages."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from kibitz.contracts.stored.v1.dialogue_state_pb2 import Constraint
from kibitz.retrieval.rules.numbers.levels import point_on_scale
from kibitz.shared.agents.turns.commands import bounds_of, stated_range
from kibitz.shared.quantities import Range, describe


def merged_bounds(old: Sequence[Constraint], new: Sequence[Constraint], language: str) -> Sequence[Constraint]:
    """A new bound replaces the old one on its side. The other side stays unless the two contradict."""
    bounded = [(each, found) for each in old if (found := stated_range(each, language))]
    if not bounded:
        return new
    before = reduce(lambda joint, other: joint.intersection(other) or joint, (found for _, found in bounded))
    now = next(filter(None, (stated_range(each, language) for each in new)), None)
    if now is None:
        return [*(each for each, _ in bounded), *new] if _agrees(before, [each.value for each in new]) else new
    if not now.is_one_sided or before.is_point or len(new) > 1:
        return new
    kept = replace(before, high=None) if now.low is None else replace(before, low=None)
    joined = now.intersection(kept)
    if joined is None or joined.is_one_sided or joined.is_point:
        return new
    return [Constraint(value=describe(joined, language), bounds=bounds_of(joined))]


def _agrees(bound: Range, vague: Sequence[str]) -> bool:
    """Whether the bound fits the new words: an upper limit fits "cheap", but not "expensive"."""
    point = point_on_scale(" ".join(vague))
    return point is None or (point < 1 and bound.low is None) or (point > 0 and bound.high is None)
