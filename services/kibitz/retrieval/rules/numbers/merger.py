"""Makes one range of the bounds that a person gives over several messages."""

from collections.abc import Sequence
from dataclasses import replace

from kibitz.retrieval.rules.numbers.wording import point_on_scale
from kibitz.shared.extensions import ConstraintMerger
from kibitz.shared.quantities import Range, describe, parse_range


class RangeMerger(ConstraintMerger):
    """A new bound replaces the old one on its side. The other side stays unless the two contradict."""

    def merge(self, old: Sequence[str], new: Sequence[str]) -> Sequence[str]:
        before, now = self._range(old), self._range(new)
        if before is None:
            return new
        if now is None:
            return [*(value for value in old if self._range([value])), *new] if _agrees(before, new) else new
        if not now.is_one_sided or before.is_point or len(new) > 1:
            return new
        kept = replace(before, high=None) if now.low is None else replace(before, low=None)
        joined = now.intersection(kept)
        if joined is None or joined.is_one_sided or joined.is_point:
            return new
        return [describe(joined, self.catalog.language)]

    def _range(self, values: Sequence[str]) -> Range | None:
        return parse_range("; ".join(values), self.catalog.language)


def _agrees(bound: Range, vague: Sequence[str]) -> bool:
    """A ceiling outlives "cheap", and not "expensive"."""
    point = point_on_scale(" ".join(vague))
    return point is None or (point < 1 and bound.low is None) or (point > 0 and bound.high is None)
