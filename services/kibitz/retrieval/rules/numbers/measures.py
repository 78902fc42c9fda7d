"""Finds the field that a measure such as "price" or "weight" means."""

from kibitz.retrieval.rules.columns import column, field_names
from kibitz.retrieval.rules.numbers.column import NumberColumn
from kibitz.shared.extensions import Catalog
from kibitz.shared.language.fields import label
from kibitz.shared.language.text import words


class Measures:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._roles = {"price": catalog.spec.roles.price, "rating": catalog.spec.roles.rating}
        self._words = {name: words(label(name)) for name in field_names(catalog.items)}
        self._columns: dict[str, NumberColumn] = {}

    def column(self, field: str) -> NumberColumn:
        if field not in self._columns:
            self._columns[field] = NumberColumn(field, column(self._catalog.items, field), self._catalog.language)
        return self._columns[field]

    def named(self, measure: str) -> str | None:
        """The numeric field with exactly that role or name."""
        wanted = words(label(measure))
        fields = [self._roles.get(measure), *(name for name, own in self._words.items() if own == wanted)]
        return next((field for field in fields if field and self.column(field).is_numeric), None)

    def meant_by(self, measure: str) -> str | None:
        """Also takes `weight_kg` for "weight"."""
        if not measure:
            return None
        wanted = set(words(label(measure)))
        longer = (name for name, own in self._words.items() if wanted and wanted < set(own))
        return self.named(measure) or next((field for field in longer if self.column(field).is_numeric), None)
