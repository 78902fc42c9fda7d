"""The values that each key is known to take, from the catalog's fields and the owner's examples."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from kibitz.intent.domain.corpus import Corpus
from kibitz.intent.domain.keys import ConstraintKey, ConstraintKeys
from kibitz.intent.domain.similarity import GroupSimilarity, best
from kibitz.intent.lexicon import Lexicon
from kibitz.intent.tokens import Term, plain_words
from kibitz.shared.agents.catalog import CatalogItem
from kibitz.shared.language.fields import entries, label, readable
from kibitz.shared.models.encoders.encoder import Encoder
from kibitz.shared.platform.array_serialization import Stored

LONGEST_VALUE = 5

_VALUES_ENCODED = 200
_PROTOTYPES = 60
_PART_BREAK = re.compile(r"[&/(),>|]")
# "Sushi" stands for "sushi bars", and "hot" does not for "hot dogs".
_STANDS_FOR = 0.72
# An unfiltered key takes a value from a filtered field only when it is plainly its own: "vegan" as a diet.
_PLAINLY_ANOTHERS = 0.6
# Two different things of one sort come close to this: "shirts" and "skirts".
_IS_SYNONYM = 0.85

Holders = dict[str, set[str]]


class KnownValues(Stored):
    holders: dict[str, Holders]
    """For each field, its values (the commonest first) and the ids of the items that have them."""
    proper_fields: set[str]
    """Fields such as brand, in which one value never stands for another."""
    seeds: GroupSimilarity
    similarity: GroupSimilarity
    """A group for each key. General qualities are in the catch-all key's, or else in one with an empty name."""
    words: frozenset[str]
    _keys: ConstraintKeys
    _corpus: Corpus
    _lexicon: Lexicon
    _encoder: Encoder
    _item_count: int
    _terms: dict[str, Term]
    _worded: list[ConstraintKey]
    _forms: dict[str, dict[str, list[str]]]

    def __init__(
        self, keys: ConstraintKeys, items: Sequence[CatalogItem], corpus: Corpus, lexicon: Lexicon, encoder: Encoder
    ) -> None:
        self._keys, self._corpus, self._lexicon, self._encoder = keys, corpus, lexicon, encoder
        self._item_count = len(items)
        self._terms = {}
        self._worded = [key for key in keys.all.values() if key.name != keys.place and not key.is_flag]
        fields = {field for key in self._worded if not key.is_numeric for field in key.fields}
        self.holders = {field: self._holders(field, items) for field in sorted(fields)}
        self._forms = {field: self._by_form(values) for field, values in self.holders.items()}
        self.proper_fields = {field for field, values in self.holders.items() if self._are_names(values)}

        seeds = {key.name: self._seeds(key) for key in self._worded}
        self.seeds = GroupSimilarity(seeds, encoder)
        self._learn_terms()
        known: dict[str, list[str]] = defaultdict(list)
        for term in self._terms.values():
            known[term.key].append(term.value)
        groups = {key.name: seeds[key.name] + known[key.name][: self._prototype_count(key)] for key in self._worded}
        groups[keys.catch_all or ""] = [*groups.get(keys.catch_all or "", ()), *lexicon.qualities, *keys.flags]
        self.similarity = GroupSimilarity(groups, encoder)
        self.words = frozenset(word for term in self._terms.values() for word in plain_words(term.value))

    def term(self, words: Sequence[str]) -> Term | None:
        found = self._terms.get(self._lexicon.form(words))
        # "Lights" has the stem of "light", and is no weight.
        if found and self._keys.all[found.key].is_numeric and words[-1] == f"{found.value}s":
            return None
        # Tokens that share a claim are one phrase, so each use gets its own.
        return found and replace(found)

    def items_passing(self, key: ConstraintKey, value: str) -> set[str]:
        """Roughly, the items that the key's filter keeps for this value."""
        if not key.word_filter:
            return set()
        field = key.word_filter.field
        matching = self._forms.get(field, {}).get(self._lexicon.form(value), [])
        if key.word_filter.type == "exact_word":
            matching = [each for each in matching if self._lexicon.form(each) == self._lexicon.form(value)]
        return {item_id for each in matching for item_id in self.holders[field][each]}

    def values(self, key: ConstraintKey) -> Collection[str]:
        """The commonest first."""
        return next((self.holders[field].keys() for field in key.fields if field in self.holders), ())

    def values_with(self, key: ConstraintKey, text: str) -> list[str]:
        """The key's values in which these words occur."""
        return [value for field in key.fields for value in self._forms.get(field, {}).get(self._lexicon.form(text), [])]

    def own_value(self, key: ConstraintKey, text: str) -> str:
        """The catalog's way of writing a value (a plural, a unit, a size's name, a synonym), if it has one."""
        form, values = self._lexicon.form(text), self.values(key)
        if text in values or not form:
            return text
        containing = self.values_with(key, text)
        spellings = [form, *sorted(self._lexicon.same_sizes.get(form, ()))]
        for spelling in spellings:
            for value in containing if spelling == form else self.values_with(key, spelling):
                if self._lexicon.form(value) == spelling:
                    return value
        if containing or not key.word_filter:
            return text
        if any(map(str.isdigit, text)):
            longer = (value for value in values if value.startswith(text))
            return next((value for value in longer if value.removeprefix(text).strip().isalpha()), text)
        nearest = self.similarity.members(key.name, self._encoder.encode([text])[0])
        value, similarity = best(nearest, [each for each in nearest if each in values])
        return value if similarity > _IS_SYNONYM else text

    def _holders(self, field: str, items: Sequence[CatalogItem]) -> Holders:
        holders: Holders = defaultdict(set)
        for item in items:
            # A shop's category lists often end with selling points that another list has too.
            lists = {name: value for name, value in item.fields.items() if isinstance(value, list)}
            others = [value for name, value in lists.items() if name != field and field in lists]
            for entry in entries(item.fields.get(field)):
                is_short = len(entry) < 40 and len(entry.split()) <= LONGEST_VALUE
                if is_short and not any(entry in other for other in others):
                    holders[entry.lower()].add(item.id)
        return dict(sorted(holders.items(), key=lambda held: -len(held[1])))

    def _by_form(self, values: Holders) -> dict[str, list[str]]:
        """The values in which each run of words occurs."""
        forms: dict[str, list[str]] = defaultdict(list)
        for value in values:
            words = plain_words(value)
            runs = (words[start:end] for start in range(len(words)) for end in range(start + 1, len(words) + 1))
            for form in {self._lexicon.form(run) for run in runs}:
                forms[form].append(value)
        return forms

    def _are_names(self, values: Holders) -> bool:
        single = [words[0] for value in values if len(words := plain_words(value)) == 1]
        return len(single) > 20 and 0 < sum(map(self._corpus.is_ordinary, single)) < 0.25 * len(single)

    def _prototype_count(self, key: ConstraintKey) -> int:
        if self.proper_fields.intersection(key.fields):
            return 0
        return _VALUES_ENCODED if key.word_filter else _PROTOTYPES

    def _seeds(self, key: ConstraintKey) -> list[str]:
        """What is known of a key apart from any field that it filters."""
        seeds = [*key.examples, *self._concept_values(key)]
        if key.name == self._keys.catch_all:
            return seeds
        if not key.word_filter:
            fields = [field for field in key.fields if field not in self.proper_fields]
            seeds += [value for field in fields for value in list(self.holders.get(field, ()))[:_PROTOTYPES]]
        return [label(key.name), *filter(None, [key.description]), *seeds] if len(seeds) < 6 else seeds

    def _concept_values(self, key: ConstraintKey) -> list[str]:
        return [value for base in self._lexicon.bases(key.name) for value in self._lexicon.concepts.get(base, ())]

    def _learn_terms(self) -> None:
        """Maps phrases to values. The first source with a phrase wins, so the most reliable come first."""
        owners = {self._lexicon.form(value): key for key in self._worded for value in self._concept_values(key)}
        owners |= {self._lexicon.form(value): key for key in self._worded for value in key.examples}
        for key in self._keys.all.values():
            if key.is_flag:
                self._terms[self._lexicon.form(label(key.name))] = Term(key.name, readable(True, self._lexicon.code))
        for key in sorted(self._worded, key=lambda key: not key.word_filter):
            for field in key.fields:
                self._learn_field(key, field, owners)
        for key in self._worded:
            for value in [*key.examples, *self._concept_values(key)]:
                if key.name != self._keys.catch_all:
                    self._add(value, Term(key.name, value))

    def _learn_field(self, key: ConstraintKey, field: str, owners: Mapping[str, ConstraintKey]) -> None:
        sharing = [each.name for each in self._worded if field in each.fields]
        if key.name != min(sharing, key=lambda name: not self._keys.all[name].word_filter):
            return
        values = [value for value in self.holders.get(field, ()) if self._tells_items_apart(field, value)]
        phrases = [(value, value) for value in values] + list(self._parts(key, field, values[:_VALUES_ENCODED]))
        contested = [] if field in self.proper_fields else values[:_VALUES_ENCODED]
        contested = [phrase for phrase, whole in phrases if whole in contested]
        vectors = dict(zip(contested, self._encoder.encode(contested), strict=True)) if contested else {}
        for phrase, whole in phrases:
            owner = owners.get(self._lexicon.form(phrase), key).name
            if phrase in vectors and self._lexicon.form(phrase) not in owners:
                owner = self._owner(phrase, sharing, self.seeds.scores(vectors[phrase]))
            is_exact = key.word_filter and key.word_filter.type == "exact_word"
            is_part = phrase in whole.split() and len(whole.split()) == 2 and self._lexicon.form(phrase) not in owners
            self._add(phrase, Term(owner, whole if is_exact else phrase, is_part), is_own=phrase == whole)

    def _owner(self, phrase: str, sharing: Sequence[str], scores: Mapping[str, float]) -> str:
        # "Pad thai" among the dishes is no sign that "thai" is one.
        misled = {key.name for key in self._worded if any(phrase in each.split() for each in key.examples)}
        scores = {name: score for name, score in scores.items() if name not in misled}
        own, own_score = best(scores, sharing)
        rivals = [name for name in scores if not self._keys.all[name].filter and name != self._keys.catch_all]
        rival, rival_score = best(scores, rivals)
        return rival if rival_score > max(_PLAINLY_ANOTHERS, own_score + 0.1) else own

    def _tells_items_apart(self, field: str, value: str) -> bool:
        if self._item_count >= 20 and len(self.holders[field][value]) > 0.9 * self._item_count:
            return False
        words = plain_words(value)
        return not (field in self.proper_fields and len(words) == 1 and self._corpus.is_ordinary(words[0]))

    def _parts(self, key: ConstraintKey, field: str, values: Sequence[str]) -> Iterator[tuple[str, str]]:
        """Pieces that people say for a whole value: "brunch" for "breakfast & brunch"."""
        if field in self.proper_fields:
            return
        candidates: list[tuple[str, str]] = []
        for value in values:
            for part in filter(None, map(str.strip, _PART_BREAK.split(value))):
                words = [word for word in part.split() if not self._keys.is_noun(self._lexicon.form(word))]
                yield " ".join(words), value
                if key.word_filter and len(words) == 2:
                    candidates += [(word, value) for word in words]
        if candidates:
            words_and_wholes = self._encoder.encode([text for candidate in candidates for text in candidate])
            similarities = (words_and_wholes[::2] * words_and_wholes[1::2]).sum(axis=1)
            yield from (each for each, score in zip(candidates, similarities, strict=True) if score > _STANDS_FOR)

    def _add(self, phrase: str, term: Term, *, is_own: bool = False) -> None:
        """A field's own value tells items apart, even if a line in every description has the word too."""
        words = plain_words(phrase)
        form = self._lexicon.form(words)
        is_general = (
            form in self._keys.nouns
            or form in self._keys.labels
            or (form in self._corpus.ubiquitous and not is_own)
            or form in self._keys.described
        )
        if len(form) > 1 and not form.isdigit() and not is_general:
            self._terms.setdefault(form, term)
