"""An interval of amounts."""

import math
from dataclasses import dataclass, replace

from kibitz.shared.quantities.units import factor


@dataclass(frozen=True, slots=True)
class Range:
    low: float | None
    high: float | None
    unit: str = ""
    excludes_low: bool = False
    excludes_high: bool = False

    @property
    def least(self) -> float:
        """The smallest amount inside."""
        if self.low is None:
            return -math.inf
        return math.nextafter(self.low, math.inf) if self.excludes_low else self.low

    @property
    def most(self) -> float:
        if self.high is None:
            return math.inf
        return math.nextafter(self.high, -math.inf) if self.excludes_high else self.high

    @property
    def is_point(self) -> bool:
        return self.low is not None and self.low == self.high

    @property
    def is_one_sided(self) -> bool:
        return self.low is None or self.high is None

    def to(self, unit: str) -> "Range | None":
        """The same amounts in another unit, or None if that unit measures something else."""
        scale = factor(self.unit, unit)
        if scale is None:
            return None
        # Rounded, so that 1.1 kg is exactly 1100 g.
        low, high = (None if end is None else round(end * scale, 9) for end in (self.low, self.high))
        return replace(self, low=low, high=high, unit=unit or self.unit)

    def intersection(self, other: "Range") -> "Range | None":
        converted = other.to(self.unit)
        if converted is None:
            return None
        floor = max(self, converted, key=lambda each: each.least)
        ceiling = min(self, converted, key=lambda each: each.most)
        if floor.least > ceiling.most:
            return None
        return Range(floor.low, ceiling.high, converted.unit, floor.excludes_low, ceiling.excludes_high)
