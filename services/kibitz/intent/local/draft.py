"""Gathers the preferences of one message, and writes them as changes to the state."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from kibitz.contracts.v1.catalog_pb2 import Comparison
from kibitz.contracts.v1.common_pb2 import OPERATOR_IS, OPERATOR_NOT, STRENGTH_HARD, STRENGTH_SOFT, Constraint
from kibitz.contracts.v1.intent_pb2 import CHANGE_REMOVE, CHANGE_REPLACE, CHANGE_SET, ConstraintChange, Understanding
from kibitz.intent.context import Context
from kibitz.intent.domain.domain import Domain
from kibitz.intent.local.phrases import Stance, Value
from kibitz.intent.local.waivers import outdated, removal
from kibitz.intent.tokens import Term


@dataclass(frozen=True)
class Manner:
    stance: Stance = Stance.WANTED
    is_soft: bool = False
    is_lasting: bool = False

    def constraint(self, key: str, value: str) -> Constraint:
        return Constraint(
            key=key,
            value=value,
            operator=OPERATOR_NOT if self.stance == Stance.UNWANTED else OPERATOR_IS,
            strength=STRENGTH_SOFT if self.is_soft else STRENGTH_HARD,
            lasting=self.is_lasting,
        )


class Draft:
    def __init__(self, context: Context, domain: Domain, *, changes_mind: bool) -> None:
        self._context, self._domain, self._changes_mind = context, domain, changes_mind
        self._changes: list[ConstraintChange] = []
        self._wishes: list[str] = []
        self._comparisons: dict[str, bool] = {}
        self._places: dict[str, Manner] = {}
        self._implied: list[Term] = []

    def add(self, value: Value, manner: Manner) -> None:
        if value.key is None:
            if manner.stance != Stance.DROPPED:
                self._wishes.append(
                    f"{self._domain.wording.negator} " * (manner.stance == Stance.UNWANTED) + value.text
                )
        elif manner.stance == Stance.DROPPED:
            self.remove([removal(value.key, value.text)])
        else:
            self._set(value.key, value.text, replace(manner, is_soft=manner.is_soft or not value.can_filter))
            self._implied += [value.implied] if value.implied and not manner.is_soft else []

    def hint(self, value: Value) -> None:
        """Something that the person may like, which displaces nothing that they said."""
        if value.key and value.key != self._domain.keys.price:
            held = [each.value for each in self._context.wanted(value.key)]
            if value.text not in held and (self._domain.keys.all[value.key].cumulative or not held):
                constraint = Manner(is_soft=True).constraint(value.key, value.text)
                self._append(ConstraintChange(change=CHANGE_SET, constraint=constraint))

    def add_price_word(self, text: str, manner: Manner) -> None:
        keys = self._domain.keys
        is_worded = keys.price is not None and keys.all[keys.price].word_filter is not None
        self.add(Value(keys.price or keys.catch_all, self._domain.price_word(text) if is_worded else text), manner)

    def add_place(self, name: str, manner: Manner) -> None:
        if manner.stance == Stance.WANTED:
            self._places[name] = manner
        else:
            self.add(Value(self._domain.keys.place, name.lower()), manner)

    def compare(self, measure: str, *, lower: bool) -> None:
        self._comparisons[measure] = lower

    def remove(self, removals: Iterable[ConstraintChange]) -> None:
        self._changes[:0] = removals

    def finish(self) -> Understanding:
        self._set_places()
        self._set_implied()
        return Understanding(
            changes=[*outdated(self._changes, self._context, self._domain), *self._changes],
            wishes=list(dict.fromkeys(self._wishes)),
            comparisons=[Comparison(measure=measure, lower=lower) for measure, lower in self._comparisons.items()],
        )

    def _set(self, key: str, value: str, manner: Manner) -> None:
        keys = self._domain.keys
        # "Cheap" corrects an earlier budget, even where the key is cumulative. Amounts have a merger for that.
        is_correction = self._changes_mind or (key == keys.price and not any(map(str.isdigit, value)))
        can_replace = manner.stance == Stance.WANTED and key != keys.catch_all and self._context.state.constraints
        change = CHANGE_REPLACE if is_correction and can_replace else CHANGE_SET
        self._append(ConstraintChange(change=change, constraint=manner.constraint(key, value)))

    def _append(self, change: ConstraintChange) -> None:
        if change not in self._changes:
            self._changes.append(change)

    def _set_places(self) -> None:
        """A street, its city and a radius are one value. Two cities are two."""
        key, names = self._domain.keys.place, list(self._places)
        if key and names:
            is_soft = all(each.is_soft for each in self._places.values()) and bool(self._context.wanted(key))
            for value in names if set(names) <= set(self._domain.cities) else [", ".join(names)]:
                self._set(key, value.lower(), Manner(is_soft=is_soft))
            # "Closer to the station" is met by the new place.
            self._comparisons.pop("distance", None)

    def _set_implied(self) -> None:
        """The values of a filter are alternatives, so an implied one is needed only where no other lets items in."""
        for term in self._implied:
            key = self._domain.keys.all[term.key]
            said = [each.constraint for each in self._changes if each.change != CHANGE_REMOVE]
            is_fresh_start = self._changes_mind or (not key.cumulative and any(each.key == key.name for each in said))
            lets_items_in = any(
                key.filter
                and each.key in key.filter.keys
                and (each.strength, each.operator) == (STRENGTH_HARD, OPERATOR_IS)
                and self._domain.vocabulary.items_passing(key, each.value)
                for each in [*said, *([] if is_fresh_start else self._context.state.constraints)]
            )
            if not lets_items_in:
                self._set(term.key, term.value, Manner())
