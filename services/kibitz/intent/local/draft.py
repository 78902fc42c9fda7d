"""Gathers the preferences of one request, and writes them as commands."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from kibitz.contracts.stored.v1 import command_pb2 as verbs
from kibitz.contracts.stored.v1.command_pb2 import Command
from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_IS, STRENGTH_HARD
from kibitz.intent.context import ReadingContext
from kibitz.intent.domain.domain import Domain
from kibitz.intent.local.phrases import Attitude, Value
from kibitz.intent.local.waivers import outdated, removal
from kibitz.intent.tokens import Term
from kibitz.shared.agents.turns.commands import HIGH, LOW, bounds_of


@dataclass(frozen=True)
class Manner:
    attitude: Attitude = Attitude.WANTED
    is_soft: bool = False
    is_lasting: bool = False

    def command(self, value: Value) -> Command:
        is_unwanted = self.attitude == Attitude.UNWANTED
        return Command(
            verb=verbs.VERB_AVOID if is_unwanted else verbs.VERB_PREFER if self.is_soft else verbs.VERB_REQUIRE,
            key=value.key,
            value=value.text,
            bounds=bounds_of(value.amounts) if value.amounts else None,
            soft=is_unwanted and self.is_soft,
            lasting=self.is_lasting,
        )


class PreferenceDraft:
    def __init__(self, context: ReadingContext, domain: Domain, *, changes_mind: bool) -> None:
        self.said = ""
        """The clause that is being read."""
        self._context, self._domain, self._changes_mind = context, domain, changes_mind
        self._commands: list[Command] = []
        self._replaced: dict[str, str] = {}
        """The keys that start afresh even if they are cumulative, each with the words that say so."""
        self._places: dict[str, tuple[Manner, str]] = {}
        self._implied: list[tuple[Term, str]] = []

    def add(self, value: Value, manner: Manner) -> None:
        if value.key is None:
            if manner.attitude != Attitude.DROPPED:
                negator = f"{self._domain.lexicon.negator} " * (manner.attitude == Attitude.UNWANTED)
                self._append(Command(verb=verbs.VERB_PREFER, value=negator + value.text))
        elif manner.attitude == Attitude.DROPPED:
            self.remove([removal(value.key, value.text)])
        else:
            self._set(value, replace(manner, is_soft=manner.is_soft or not value.can_filter))
            self._implied += [(value.implied, self.said)] if value.implied and not manner.is_soft else []

    def hint(self, value: Value) -> None:
        """Something that the person may like, which displaces nothing that they said."""
        if value.key and value.key != self._domain.keys.price:
            held = [each.value for each in self._context.wanted(value.key)]
            if value.text not in held and (self._domain.keys.all[value.key].cumulative or not held):
                self._append(Manner(is_soft=True).command(value))

    def add_price_word(self, text: str, manner: Manner) -> None:
        keys = self._domain.keys
        is_worded = keys.price is not None and keys.all[keys.price].word_filter is not None
        self.add(Value(keys.price or keys.catch_all, self._domain.price_word(text) if is_worded else text), manner)

    def add_place(self, name: str, manner: Manner) -> None:
        if manner.attitude == Attitude.WANTED:
            self._places[name] = manner, self.said
        else:
            self.add(Value(self._domain.keys.place, name.lower()), manner)

    def sort(self, measure: str, *, lower: bool) -> None:
        self._append(Command(verb=verbs.VERB_SORT, key=measure, value=LOW if lower else HIGH))

    def like(self, item_ids: Sequence[str], measure: str = "", *, lower: bool = False) -> None:
        side = (LOW if lower else HIGH) if measure else ""
        self._append(Command(verb=verbs.VERB_LIKE, item_ids=item_ids, key=measure, value=side))

    def remove(self, removals: Iterable[Command]) -> None:
        self._commands[:0] = [_with_said(self.said, each) for each in removals]

    def finish(self) -> list[Command]:
        self._set_places()
        self._set_implied()
        left_behind = outdated(self._commands, self._replaced, self._context, self._domain)
        replaced = [_with_said(said, removal(key)) for key, said in self._replaced.items()]
        return [*left_behind, *replaced, *self._commands]

    def _set(self, value: Value, manner: Manner) -> None:
        keys = self._domain.keys
        # "Cheap" corrects an earlier budget, even where the key is cumulative. Amounts have a merger for that.
        is_correction = self._changes_mind or (value.key == keys.price and not any(map(str.isdigit, value.text)))
        can_replace = (
            manner.attitude == Attitude.WANTED and value.key != keys.catch_all and self._context.state.constraints
        )
        if value.key and is_correction and can_replace:
            self._replaced.setdefault(value.key, self.said)
        self._append(manner.command(value))

    def _append(self, command: Command) -> None:
        if all(_with_said(each.said, command) != each for each in self._commands):
            self._commands.append(_with_said(self.said, command))

    def _set_places(self) -> None:
        """A street, its city and a radius are one value. Two cities are two."""
        key, names = self._domain.keys.place, list(self._places)
        if key and names:
            is_soft = all(each.is_soft for each, _ in self._places.values()) and bool(self._context.wanted(key))
            self.said = self._places[names[0]][1]
            for value in names if set(names) <= set(self._domain.cities) else [", ".join(names)]:
                self._set(Value(key, value.lower()), Manner(is_soft=is_soft))
            # "Closer to the station" is met by the new place.
            self._commands = [each for each in self._commands if (each.verb, each.key) != (verbs.VERB_LIKE, "distance")]

    def _set_implied(self) -> None:
        """The values of a filter are alternatives, so an implied one is needed only where no other lets items in."""
        for term, said in self._implied:
            key = self._domain.keys.all[term.key]
            stated = [each for each in self._commands if each.verb != verbs.VERB_DROP]
            is_fresh_start = self._changes_mind or (not key.cumulative and any(each.key == key.name for each in stated))
            held = [] if is_fresh_start else self._context.state.constraints
            required = [(each.key, each.value) for each in stated if each.verb == verbs.VERB_REQUIRE]
            required += [
                (it.key, it.value) for it in held if (it.strength, it.operator) == (STRENGTH_HARD, OPERATOR_IS)
            ]
            if not any(
                key.filter and name in key.filter.keys and self._domain.known_values.items_passing(key, value)
                for name, value in required
            ):
                self.said = said
                self._set(Value(term.key, term.value), Manner())


def _with_said(said: str, command: Command) -> Command:
    copy = Command()
    copy.CopyFrom(command)
    copy.said = said
    return copy
