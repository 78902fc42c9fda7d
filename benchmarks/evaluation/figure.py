from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    measure: str
    value: float
    cases: int
    baseline: float | None = None
    target: float | None = None
