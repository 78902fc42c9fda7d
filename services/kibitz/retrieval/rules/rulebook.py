"""Builds the filters, mergers and statuses that a manifest names."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from kibitz.contracts.stored.v1.dialogue_state_pb2 import Constraint
from kibitz.retrieval.rules.columns import field_names
from kibitz.retrieval.rules.contradictions import FlagFilter, OpeningHoursFilter
from kibitz.retrieval.rules.location.constraint import LocationMerger, LocationStatus
from kibitz.retrieval.rules.location.filter import LocationFilter
from kibitz.retrieval.rules.location.locator import Locator
from kibitz.retrieval.rules.numbers.column import Measures
from kibitz.retrieval.rules.numbers.filter import RangeFilter
from kibitz.retrieval.rules.owner_code import OwnerCode
from kibitz.retrieval.rules.words.filters import ExactWordFilter, WordInFilter
from kibitz.retrieval.rules.words.traits import TraitFilter
from kibitz.shared.agents.agent import FilterSpec
from kibitz.shared.extensions import Catalog, ConstraintMerger, ConstraintStatus, Filter
from kibitz.shared.language.fields import label
from kibitz.shared.language.text import fold
from kibitz.shared.models.index_cache import NOT_CACHED, IndexFolder


@dataclass(frozen=True)
class Rule:
    keys: tuple[str, ...]
    """Their values are alternatives."""
    filter: Filter | RangeFilter
    excludes_only: bool = False
    """The manifest has no filter for the key, so a wanted value only ranks."""
    demands_only: bool = False
    """It reads only the values that are hard and wanted."""

    @property
    def is_bound(self) -> bool:
        return isinstance(self.filter, RangeFilter | LocationFilter)


class Rulebook:
    def __init__(self, catalog: Catalog, derived: IndexFolder = NOT_CACHED) -> None:
        self.catalog = catalog
        self.measures = Measures(catalog)
        self._derived = derived
        self._traits = derived.load_or_build(TraitFilter, lambda: TraitFilter(catalog), {Catalog: catalog})
        flags = derived.load_or_build(FlagFilter, lambda: FlagFilter(catalog), {Catalog: catalog})
        hours = catalog.spec.roles.hours
        self._contradictions: list[Filter] = [flags, *([OpeningHoursFilter(catalog, hours)] if hours else [])]
        self._owner_code = OwnerCode(catalog)
        self.declared = [Rule(spec.keys, self._filter(spec)) for spec in catalog.spec.filters if spec.type != "item"]
        self._filtered_keys = {key for rule in self.declared for key in rule.keys}
        self._bound_keys = {key for rule in self.declared if rule.is_bound for key in rule.keys}
        fields = {fold(label(name)): name for name in field_names(catalog.items)}
        self._same_named_fields = {
            spec.key: WordInFilter(catalog, field, self._traits)
            for spec in catalog.spec.constraints
            if spec.key not in self._filtered_keys and (field := fields.get(fold(label(spec.key))))
        }
        constraints = catalog.spec.constraints
        self.mergers = {spec.key: self._merger(spec.merger) for spec in constraints if spec.merger}
        self.statuses = {spec.key: self._status(spec.status) for spec in constraints if spec.status}

    @cached_property
    def locator(self) -> Locator:
        return Locator(self.catalog, self._derived)

    def rules_for(self, keys: Sequence[str], compared: Collection[str] = ()) -> list[Rule]:
        """Ranges and places come last, since they widen if the others leave no match.

        A key that holds bounds is read as an amount even if the manifest matches it by words.
        """
        amounts = {key for key in compared if key not in self._bound_keys and self.measures.named(key)}
        rules = [rule for rule in self.declared if (set(keys) - amounts) & set(rule.keys)]
        rules += [self._implied(key) for key in dict.fromkeys(keys) if key in amounts or key not in self._filtered_keys]
        unfiltered = [rule.keys for rule in rules if rule.excludes_only]
        rules += [Rule(own, each, demands_only=True) for own in unfiltered for each in self._contradictions]
        return sorted(rules, key=lambda rule: (rule.is_bound, isinstance(rule.filter, LocationFilter)))

    def is_range(self, key: str) -> bool:
        return any(isinstance(rule.filter, RangeFilter) for rule in self.rules_for([key]))

    def currency_if_other(self, key: str, constraints: Sequence[Constraint]) -> str:
        compared = [key for each in constraints if each.HasField("bounds")]
        filters = (rule.filter for rule in self.rules_for([key], compared))
        return next((each.currency_if_other(constraints) for each in filters if isinstance(each, RangeFilter)), "")

    def measured_field(self, measure: str) -> str | None:
        """The numeric field behind a role, a field's name or a key."""
        ranges = (rule.filter for rule in self.declared if measure in rule.keys)
        by_key = (each.field for each in ranges if isinstance(each, RangeFilter))
        return self.measures.meant_by(measure) or next(by_key, None)

    def _implied(self, key: str) -> Rule:
        if field := self.measures.named(key):
            return Rule((key,), RangeFilter(self.catalog, field, self.measures.column(field)))
        return Rule((key,), self._same_named_fields.get(key, self._traits), excludes_only=True)

    def _filter(self, spec: FilterSpec) -> Filter | RangeFilter:
        match spec.type:
            case "exact_word":
                return ExactWordFilter(self.catalog, spec.field)
            case "word_in":
                return WordInFilter(self.catalog, spec.field, self._traits)
            case "value_range":
                return RangeFilter(self.catalog, spec.field, self.measures.column(spec.field))
            case "location":
                return LocationFilter(self.catalog, self.locator)
        return self._owner_code.filter(spec.type, spec.field)

    def _merger(self, name: str) -> ConstraintMerger:
        return LocationMerger(self.catalog, self.locator) if name == "location" else self._owner_code.merger(name)

    def _status(self, name: str) -> ConstraintStatus:
        return LocationStatus(self.catalog, self.locator) if name == "location" else self._owner_code.status(name)
