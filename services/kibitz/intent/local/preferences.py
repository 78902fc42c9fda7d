"""Reads what each clause wants, avoids or lets go of."""

from collections.abc import Sequence
from dataclasses import replace

from kibitz.contracts.stored.v1.command_pb2 import Command
from kibitz.intent.context import ReadingContext
from kibitz.intent.domain.classifier import Act
from kibitz.intent.domain.domain import Domain
from kibitz.intent.local.clauses import Clause
from kibitz.intent.local.draft import Manner, PreferenceDraft
from kibitz.intent.local.phrases import Attitude, Phrase, Value, opening_times, phrases_in
from kibitz.intent.local.surveys import surveyed_key_of
from kibitz.intent.local.values import value_of
from kibitz.intent.local.waivers import is_waiver, relaxed, waived
from kibitz.intent.tokens import Amount, Comparative, PlaceName, Term, Token, token_at, word_classes, written
from kibitz.shared.quantities import describe

_MOST_NEW_PHRASES = 24
_DISTANCE_UNITS = ("km", "miles", "m")


def read_preferences(clauses: Sequence[Clause], context: ReadingContext, domain: Domain) -> list[Command]:
    changes_mind = any(each.has("instead", "propose") and not each.has("also") for each in clauses)
    draft = PreferenceDraft(context, domain, changes_mind=changes_mind)
    reader = _PreferenceReader(draft, context, domain)
    for clause in clauses:
        reader.read(clause)
    return draft.finish()


def _word_before(phrase: Phrase, clause: Clause) -> Token:
    return token_at(clause.tokens, clause.tokens.index(phrase.tokens[0]) - 1)


class _PreferenceReader:
    def __init__(self, draft: PreferenceDraft, context: ReadingContext, domain: Domain) -> None:
        self._draft, self._context, self._domain = draft, context, domain
        self._new_phrases_left = _MOST_NEW_PHRASES

    def read(self, clause: Clause) -> None:
        self._draft.said = clause.said
        if clause.act == Act.INQUIRE:
            self._read_question(clause)
        elif clause.act == Act.SURVEY:
            self._read_scope(clause)
        elif clause.act == Act.REJECT:
            self._read_complaint(clause)
        elif clause.act in (Act.ACCEPT, Act.ACKNOWLEDGE) and all(token.is_a("consent") for token in clause.tokens):
            self._draft.remove(relaxed(self._context))
        elif clause.act == Act.ACCEPT:
            for place in clause.claims(PlaceName):
                self._draft.add_place(place.name, Manner())
        elif clause.act in (Act.PREFER, Act.OFFER) and is_waiver(clause, self._context, self._domain):
            self._read_waiver(clause)
        elif clause.act in (Act.PREFER, Act.OFFER):
            self._read_price_words(clause)
            self._read_resemblance(clause)
            for phrase in phrases_in(clause, self._domain):
                self._read_phrase(phrase, clause)

    def _read_question(self, clause: Clause) -> None:
        """Only "does it have X?" shows a liking: "is it noisy?" shows the opposite."""
        if not self._domain.learns_from_questions or not clause.opening.is_a("auxiliary") or clause.is_negative:
            return
        for phrase in phrases_in(clause, self._domain):
            is_feature = clause.has("having") and not (phrase.claim or phrase.label)
            # "Is it Thai?" does too, and "does it run small?" asks for no size.
            is_wanted = isinstance(phrase.claim, Term) and clause.has("having", "copula")
            if (is_feature or is_wanted) and (value := self._value(phrase)):
                self._draft.hint(value)

    def _read_scope(self, clause: Clause) -> None:
        """What a survey is about. "Which brands of lamp?" asks for lamps, and for no brand."""
        for token in clause.tokens:
            if token.is_free and surveyed_key_of(token, self._domain):
                token.classes = word_classes("filler")
        for phrase in phrases_in(clause, self._domain):
            # The "kites" of "how many kites", which the catalog may not have.
            is_counted = _word_before(phrase, clause).is_a("counting")
            # Any other loose word is the question's own: "do you carry".
            if phrase.claim or phrase.is_modifier or phrase.is_attached or is_counted:
                self._read_phrase(replace(phrase, label=None), clause)

    def _read_complaint(self, clause: Clause) -> None:
        if clause.has_excess or clause.holds(Comparative):
            for phrase in phrases_in(clause, self._domain):
                if phrase.attitude == Attitude.UNWANTED or isinstance(phrase.claim, Comparative):
                    self._read_phrase(phrase, clause)

    def _read_waiver(self, clause: Clause) -> None:
        removals = waived(clause, self._context, self._domain)
        self._draft.remove(removals)
        whole_keys = {each.key for each in removals if not each.value}
        # "Thai at whatever price" still asks for Thai.
        for phrase in phrases_in(clause, self._domain) if whole_keys else ():
            if isinstance(phrase.claim, Term) and phrase.claim.key not in whole_keys:
                self._read_phrase(phrase, clause)

    def _read_price_words(self, clause: Clause) -> None:
        said = [token for token in clause.tokens if token.is_a("cheap", "dear", "moderate")]
        if not said or clause.holds(Amount):
            return
        is_negated = clause.is_negated_at(said[0])
        manner = Manner(is_soft=clause.has("soft", "soft_clause"))
        if is_negated and said[0].is_a("dear"):
            self._draft.add_price_word(self._domain.lexicon.low_price, manner)
        else:
            attitude = Attitude.UNWANTED if is_negated else Attitude.WANTED
            self._draft.add_price_word(written(said).lower(), replace(manner, attitude=attitude))

    def _read_resemblance(self, clause: Clause) -> None:
        examples = clause.item_ids or (self._context.current if clause.has_pronoun or not clause.names_a_value else [])
        if examples and clause.has("similar") and not clause.is_negative:
            self._draft.like(examples)

    def _read_phrase(self, phrase: Phrase, clause: Clause) -> None:
        manner = Manner(phrase.attitude, phrase.is_soft)
        match phrase.claim:
            case PlaceName(name):
                self._draft.add_place(name, manner)
            case Amount(radius) if radius.unit in _DISTANCE_UNITS and self._domain.keys.place and not phrase.label:
                self._draft.add_place(describe(radius, self._domain.lexicon.code), manner)
            case Comparative() as comparative:
                self._read_comparative(comparative, phrase, clause)
            case None if self._domain.catalog.roles.hours and (times := opening_times(phrase, clause)):
                self._draft.add(Value(self._domain.keys.catch_all, times), manner)
            case _ if value := self._value(phrase):
                self._draft.add(value, self._manner(value, phrase, clause))

    def _read_comparative(self, comparative: Comparative, phrase: Phrase, clause: Clause) -> None:
        """ "Not too expensive" needs nothing to compare with, and "cheaper" may have nothing."""
        is_relative = bool(self._context.current or clause.item_ids) and not clause.is_negated_at(phrase.tokens[0])
        if comparative.is_extreme and phrase.attitude == Attitude.WANTED:
            self._draft.sort(comparative.measure, lower=comparative.lower)
        elif is_relative:
            self._draft.like(clause.item_ids, comparative.measure, lower=comparative.lower)
        elif comparative.measure == "price" and comparative.lower:
            self._draft.add_price_word(self._domain.lexicon.low_price, Manner(is_soft=phrase.is_soft))
        else:
            self._draft.add(Value(None, phrase.text), Manner(phrase.attitude))

    def _value(self, phrase: Phrase) -> Value | None:
        self._new_phrases_left -= phrase.claim is None
        return value_of(phrase, self._context, self._domain) if phrase.claim or self._new_phrases_left >= 0 else None

    def _manner(self, value: Value, phrase: Phrase, clause: Clause) -> Manner:
        key = self._domain.keys.all.get(value.key or "")
        is_answer = value.key in self._context.state.awaited_keys
        is_required = any(value.key in each.keys for each in self._domain.catalog.required)
        # "I prefer Thai" is firm where it says what kind of item to offer, and "I prefer quiet" is not.
        is_mild = clause.has("leaning") and not (is_required or (key and key.word_filter))
        # A taste outlasts this request, so it must not rule out all else. An aversion may.
        is_taste = clause.is_habit and phrase.attitude == Attitude.WANTED and not phrase.is_trait
        # "With good desserts" adds to the cuisine that was chosen, and must not take its place.
        is_extra = (
            bool(key and key.names_kinds and not key.cumulative and self._context.wanted(key.name))
            and (not phrase.is_object or self._domain.keys.place is not None)
            and (clause.has("attaching", "also") and not clause.has("instead", "instead_of"))
        )
        is_soft = (phrase.is_soft or is_mild or is_taste or is_extra) and not is_answer
        # The "son" of "my son is allergic to nuts" is who the sentence is about, and no taste.
        is_subject = not phrase.claim and _word_before(phrase, clause).is_a("self")
        is_lasting = (
            (clause.is_habit or (phrase.is_trait and phrase.claim is not None))
            and not (is_taste and is_answer)
            and not isinstance(phrase.claim, Amount)
            and not (phrase.tokens[0].is_reported or is_subject)
        )
        return Manner(phrase.attitude, is_soft, is_lasting)
