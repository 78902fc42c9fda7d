"""Turns the clauses that say what a person wants into changes of constraints, wishes and comparisons."""

from collections.abc import Sequence

from kibitz.contracts.v1.catalog_pb2 import Comparison
from kibitz.contracts.v1.common_pb2 import OPERATOR_IS, OPERATOR_NOT, STRENGTH_HARD, STRENGTH_SOFT, Constraint
from kibitz.contracts.v1.intent_pb2 import CHANGE_REMOVE, CHANGE_REPLACE, CHANGE_SET, ConstraintChange, Understanding
from kibitz.intent.context import Context
from kibitz.intent.domain.classifier import Act
from kibitz.intent.domain.domain import Domain
from kibitz.intent.local.clauses import Clause
from kibitz.intent.local.phrases import Phrase, Stance, Value, phrases_in
from kibitz.intent.local.values import value_of
from kibitz.intent.local.waivers import is_waiver, outdated, relaxed, waived
from kibitz.intent.tokens import Amount, Comparative, Place, Term, written
from kibitz.shared.quantities import describe

_MOST_PHRASES = 24


class Preferences:
    """Collects the preferences of one message."""

    def __init__(self, clauses: Sequence[Clause], context: Context, domain: Domain) -> None:
        self._context, self._domain = context, domain
        self._changes_mind = any(each.has("instead", "propose") and not each.has("also") for each in clauses)
        self._found = Understanding()
        self._implied: list[Term] = []
        self._places: list[Phrase] = []
        self._phrases_left = _MOST_PHRASES
        for clause in clauses:
            self._read(clause)
        self._add_places()
        self._add_implied()

    def add_to(self, understanding: Understanding) -> None:
        understanding.changes.extend(outdated(self._found.changes, self._context, self._domain))
        understanding.MergeFrom(self._found)

    def _read(self, clause: Clause) -> None:
        if clause.act == Act.INQUIRE:
            self._read_question(clause)
        elif clause.act == Act.REJECT:
            self._read_complaint(clause)
        elif clause.act in (Act.ACCEPT, Act.ACKNOWLEDGE) and all(token.is_a("consent") for token in clause.tokens):
            self._found.changes.extend(relaxed(self._context))
        elif clause.act in (Act.PREFER, Act.OFFER) and is_waiver(clause, self._context, self._domain):
            self._found.changes.extend(waived(clause, self._context, self._domain))
        elif clause.act in (Act.PREFER, Act.OFFER):
            self._read_price_words(clause)
            for phrase in phrases_in(clause, self._domain):
                self._read_phrase(phrase, clause)

    def _read_question(self, clause: Clause) -> None:
        """Only "does it have X?" shows a liking: "is it noisy?" shows the opposite."""
        if not self._domain.learns_from_questions or not clause.opening.is_a("auxiliary") or clause.is_negative:
            return
        for phrase in phrases_in(clause, self._domain):
            is_feature = isinstance(phrase.claim, Term) or (
                phrase.claim is None and clause.has("having") and not phrase.label
            )
            if is_feature and (value := self._value(phrase)) and value.key and value.key != self._domain.keys.price:
                held = self._context.wanted(value.key)
                is_free = self._domain.keys.all[value.key].cumulative or not held
                if is_free and all(each.value != value.text for each in held):
                    self._change(value.key, value.text, is_soft=True, may_replace=False)

    def _read_complaint(self, clause: Clause) -> None:
        if clause.has_excess or clause.holds(Comparative):
            for phrase in phrases_in(clause, self._domain):
                if phrase.stance == Stance.UNWANTED or isinstance(phrase.claim, Comparative):
                    self._read_phrase(phrase, clause)

    def _read_price_words(self, clause: Clause) -> None:
        said = [token for token in clause.tokens if token.is_a("cheap", "dear", "moderate")]
        if not said or clause.holds(Amount):
            return
        position = clause.tokens.index(said[0])
        is_negated = any(token.is_a("negation") for token in clause.tokens[:position])
        text = self._domain.wording.low_price if is_negated and said[0].is_a("dear") else written(said).lower()
        self._add_price_word(text, is_unwanted=is_negated and not said[0].is_a("dear"), clause=clause)

    def _add_price_word(self, text: str, *, is_unwanted: bool, clause: Clause) -> None:
        keys = self._domain.keys
        key = keys.all.get(keys.price or "")
        value = Value(key.name if key else keys.catch_all, text)
        if key and key.word_filter:
            value = Value(key.name, self._domain.price_word(text))
        phrase = Phrase((), stance=Stance.UNWANTED if is_unwanted else Stance.WANTED)
        self._add(value, phrase, is_soft=clause.has("soft", "soft_clause"))

    def _read_phrase(self, phrase: Phrase, clause: Clause) -> None:
        if isinstance(phrase.claim, Place) or self._is_radius(phrase):
            self._places.append(phrase)
        elif isinstance(phrase.claim, Comparative):
            self._compare(phrase.claim, phrase, clause)
        elif value := self._value(phrase):
            is_mild = clause.has("leaning") and not self._is_needed(value.key)
            is_answer = value.key in self._context.state.awaited_keys
            self._add(value, phrase, is_soft=is_mild or (phrase.is_soft and not is_answer))

    def _is_needed(self, name: str | None) -> bool:
        """ "I prefer Thai" is firm where it says what kind of item to offer, and "I prefer quiet" is not."""
        key = self._domain.keys.all.get(name or "")
        is_required = any(name in each.keys for each in self._domain.catalog.required)
        return is_required or name in self._context.state.awaited_keys or bool(key and key.word_filter)

    def _value(self, phrase: Phrase) -> Value | None:
        self._phrases_left -= phrase.claim is None
        return value_of(phrase, self._context, self._domain) if phrase.claim or self._phrases_left >= 0 else None

    def _is_radius(self, phrase: Phrase) -> bool:
        is_distance = isinstance(phrase.claim, Amount) and phrase.claim.range.unit in ("km", "miles", "m")
        return is_distance and self._domain.keys.place is not None and not phrase.label

    def _compare(self, comparative: Comparative, phrase: Phrase, clause: Clause) -> None:
        is_limit = any(token.is_a("negation") for token in clause.tokens[: clause.tokens.index(phrase.tokens[0])])
        if self._context.current and not is_limit:
            comparison = Comparison(measure=comparative.measure, lower=comparative.lower)
            if comparison not in self._found.comparisons:
                self._found.comparisons.append(comparison)
        elif comparative.measure == "price" and comparative.lower:
            self._add_price_word(self._domain.wording.low_price, is_unwanted=False, clause=clause)
        elif not is_limit:
            self._found.wishes.append(phrase.text)

    def _add(self, value: Value, phrase: Phrase, *, is_soft: bool) -> None:
        if value.key is None:
            if phrase.stance == Stance.WANTED:
                self._found.wishes.append(value.text)
            elif phrase.stance == Stance.UNWANTED:
                self._found.wishes.append(f"{self._domain.wording.negator} {value.text}")
        elif phrase.stance == Stance.DROPPED:
            dropped = Constraint(key=value.key, value=value.text)
            self._found.changes.insert(0, ConstraintChange(change=CHANGE_REMOVE, constraint=dropped))
        elif phrase.stance == Stance.UNWANTED:
            self._change(value.key, value.text, is_soft=is_soft, is_unwanted=True, may_replace=False)
        else:
            self._change(value.key, value.text, is_soft=is_soft or not value.can_filter)
            self._implied += [value.implied] if value.implied and not is_soft else []

    def _change(
        self, key: str, value: str, *, is_soft: bool, is_unwanted: bool = False, may_replace: bool = True
    ) -> None:
        keys = self._domain.keys
        constraint = Constraint(
            key=key,
            value=value,
            operator=OPERATOR_NOT if is_unwanted else OPERATOR_IS,
            strength=STRENGTH_SOFT if is_soft else STRENGTH_HARD,
        )
        # A second budget corrects the first, even where the key is cumulative.
        is_correction = key == keys.price or keys.all[key].is_numeric
        replaces = may_replace and key != keys.catch_all and (self._changes_mind or is_correction)
        if all(each.constraint != constraint for each in self._found.changes):
            change = CHANGE_REPLACE if replaces and self._context.state.constraints else CHANGE_SET
            self._found.changes.append(ConstraintChange(change=change, constraint=constraint))

    def _add_places(self) -> None:
        """A street, its city and a radius are one value. Two cities are two."""
        key = self._domain.keys.place
        wanted = [phrase for phrase in self._places if phrase.stance == Stance.WANTED]
        names = [phrase.claim.name for phrase in wanted if isinstance(phrase.claim, Place)]
        radii = [
            describe(each.claim.range, self._domain.wording.code) for each in wanted if isinstance(each.claim, Amount)
        ]
        are_cities = len(names) > 1 and set(names) <= set(self._domain.cities)
        values = names if are_cities else [", ".join(dict.fromkeys([*radii[:1], *names]))]
        for value in filter(None, values):
            is_soft = all(phrase.is_soft for phrase in wanted) and bool(self._context.wanted(key or ""))
            self._add(Value(key, value.lower()), wanted[0], is_soft=is_soft)
        for phrase in self._places:
            if phrase.stance != Stance.WANTED and isinstance(phrase.claim, Place):
                self._add(Value(key, phrase.claim.name.lower()), phrase, is_soft=phrase.is_soft)

    def _add_implied(self) -> None:
        """The values of a filter are alternatives, so an implied one is needed only where no other lets items in."""
        for term in self._implied:
            key = self._domain.keys.all[term.key]
            said = [each.constraint for each in self._found.changes if each.change != CHANGE_REMOVE]
            kept = (
                []
                if self._changes_mind or (not key.cumulative and self._sets(key.name))
                else self._context.state.constraints
            )
            lets_items_in = any(
                key.filter
                and each.key in key.filter.keys
                and (each.strength, each.operator) == (STRENGTH_HARD, OPERATOR_IS)
                and self._domain.vocabulary.items_passing(key, each.value)
                for each in [*said, *kept]
            )
            if not lets_items_in:
                self._change(term.key, term.value, is_soft=False)

    def _sets(self, key: str) -> bool:
        return any(each.constraint.key == key for each in self._found.changes)
