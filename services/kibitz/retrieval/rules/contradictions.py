"""For keys with no filter of their own: a hard demand rules out the items whose fields say otherwise."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from kibitz.retrieval.facts.hours.answers import OpeningHours
from kibitz.retrieval.facts.subjects import Subject, subjects_of
from kibitz.shared.extensions import Catalog, Filter, Mask, Verdict
from kibitz.shared.language.fields import truth
from kibitz.shared.language.text import language
from kibitz.shared.language.week import Week, read_week
from kibitz.shared.platform.array_serialization import Stored


class FlagFilter(Filter, Stored):
    """For a demand with the words of a yes-or-no field, such as "organic". Mere similarity excludes nothing."""

    catalog: Catalog
    field: str
    _nothing: Mask
    _subjects: list[Subject]
    _lacking: Mask
    """A row for each subject."""

    def __init__(self, catalog: Catalog) -> None:
        super().__init__(catalog, "")
        self._nothing = np.zeros(len(catalog.items), dtype=bool)
        self._subjects = [subject for subject in subjects_of(catalog) if subject.key is None and subject.is_choice]
        self._lacking = np.zeros((len(self._subjects), len(catalog.items)), dtype=bool)
        for row, subject in zip(self._lacking, self._subjects, strict=True):
            row[:] = [truth(subject.value(item.fields)) is False for item in catalog.items]

    def wanted(self, values: Sequence[str], candidates: Mask) -> Verdict:
        said = [set(language(self.catalog.language).stems(value)) for value in values]
        lacking = [
            items
            for subject, items in zip(self._subjects, self._lacking, strict=True)
            if any(subject.terms <= stems <= subject.context for stems in said)
        ]
        return Verdict(~np.logical_or.reduce([self._nothing, *lacking]), self._nothing)


class OpeningHoursFilter(Filter):
    """For a demand such as "open on Sunday"."""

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
