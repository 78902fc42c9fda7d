"""A demand such as "open on Sunday" rules out the items whose hours say otherwise."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from kibitz.retrieval.facts.hours.answers import OpeningHours
from kibitz.retrieval.facts.hours.week import Week, read_week
from kibitz.shared.extensions import Catalog, Filter, Mask, Verdict


class OpeningHoursFilter(Filter):
    def __init__(self, catalog: Catalog, field: str) -> None:
        super().__init__(catalog, field)
        self._hours = OpeningHours(field, catalog.language)
        self._nothing = np.zeros(len(catalog.items), dtype=bool)

    @cached_property
    def _weeks(self) -> list[Week | None]:
        return [read_week(item.fields.get(self.field)) for item in self.catalog.items]

    def wanted(self, values: Sequence[str], candidates: Mask) -> Verdict:
        matches = ~self._nothing
        for wish in filter(self._hours.names_a_day, values):
            matches &= [not week or all(fact.holds for fact in self._hours.meeting(wish, week)) for week in self._weeks]
        return Verdict(matches, self._nothing)

    def unwanted(self, values: Sequence[str]) -> Verdict:
        return Verdict(self._nothing, self._nothing)
