"""A demand that names a yes-or-no field, such as "organic", rules out the items that say no."""

from collections.abc import Sequence

import numpy as np

from kibitz.retrieval.facts.subjects import Subject, subjects_of
from kibitz.shared.extensions import Catalog, Filter, Mask, Verdict
from kibitz.shared.language.fields import truth
from kibitz.shared.language.text import language
from kibitz.shared.platform.array_serialization import Stored


class FlagFilter(Filter, Stored):
    """Matches only the words of the field's name. Similarity in meaning is too weak a reason to exclude an item."""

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

    def unwanted(self, values: Sequence[str]) -> Verdict:
        return Verdict(self._nothing, self._nothing)
