"""Finds the field that answers a question. It prefers none to a wrong one, since reviews are searched only then."""

import math
from collections.abc import Callable, Collection
from functools import cached_property, lru_cache

from kibitz.retrieval.facts.question import ParsedQuestion, QuestionReader
from kibitz.retrieval.facts.similarity import FieldSimilarity
from kibitz.retrieval.facts.subjects import Subject, subjects_of
from kibitz.retrieval.facts.topics import Topics
from kibitz.shared.agents.agent import FieldExample
from kibitz.shared.extensions import Catalog, CatalogItem
from kibitz.shared.language.fields import entries, label
from kibitz.shared.language.text import Language, language, words
from kibitz.shared.models.encoders.encoder import Encoder, Vectors
from kibitz.shared.platform.array_serialization import Stored

# The similarity that a subject needs, which depends on the other evidence for it.
_WHEN_HINTED = 0.2
_OTHERWISE = 0.55
_WHEN_HALF_NAMED = 0.6
_WHEN_MEASURED = 0.4
_SAME_AS_AN_EXAMPLE = 0.85


class FieldMatcher(Stored):
    _speech: Language
    _reader: QuestionReader
    _encoder: Encoder
    _subjects: list[Subject]
    _topics: Topics
    _similarity: FieldSimilarity
    _examples: tuple[FieldExample, ...]
    _example_vectors: Vectors

    def __init__(self, catalog: Catalog, encoder: Encoder, reader: QuestionReader) -> None:
        self._speech = language(catalog.language)
        self._reader = reader
        self._subjects = subjects_of(catalog)
        self._topics = Topics(catalog, self._subjects, reader)
        self._similarity = FieldSimilarity(encoder, [subject.name for subject in self._subjects], catalog.language)
        self._examples = catalog.spec.examples.fields
        self._example_vectors = encoder.encode([each.question for each in self._examples])
        self._encoder = encoder

    # An offer asks the same of each of its items, so what does not depend on the item is remembered.
    @cached_property
    def _mentioned(self) -> Callable[[frozenset[str]], list[Subject]]:
        return lru_cache(maxsize=256)(lambda stems: [each for each in self._subjects if _names(each, stems)])

    @cached_property
    def _nearest(self) -> Callable[[ParsedQuestion, str, frozenset[str], str], Subject | None]:
        return lru_cache(maxsize=256)(self._find_nearest)

    @cached_property
    def _encode(self) -> Callable[[str], Vectors]:
        return lru_cache(maxsize=256)(lambda text: self._encoder.encode([text])[0])

    def subject(self, parsed: ParsedQuestion, item: CatalogItem, hint: str = "") -> Subject | None:
        """Chosen from the whole catalog, so that an item that lacks the right field does not get the second best."""
        own_terms = self._own_terms(item)
        if (topic := self._topics.asked(parsed, own_terms)) and topic.subjects:
            return _first_with_value(topic.subjects, item)
        content = self._reader.content(parsed.text)
        stems = frozenset(map(self._speech.stem, content))
        mentioned = self._mentioned(stems)
        if named := [each for each in mentioned if _is_just(each, stems, own_terms)]:
            most = max(len(each.terms) for each in named)
            return _first_with_value([each for each in named if len(each.terms) == most], item)
        if (example := self._like_example(parsed)) is not None:
            return self._called(example)
        if parsed.seeks_opinion or not content or not self._subjects:
            return None
        return self._nearest(parsed, " ".join(content), stems, hint)

    def _find_nearest(self, parsed: ParsedQuestion, content: str, stems: frozenset[str], hint: str) -> Subject | None:
        similarity = dict(zip(self._subjects, self._similarity.to(content), strict=True))
        eligible = (each for each in self._subjects if each.key is None or each in self._mentioned(stems))
        nearest = max(eligible, key=similarity.__getitem__)
        if similarity[nearest] >= _needed(nearest, stems, parsed, self._similarity.chance):
            return nearest
        hinted = self._called(hint)
        return hinted if hinted and similarity[hinted] >= _WHEN_HINTED else None

    def _like_example(self, parsed: ParsedQuestion) -> str | None:
        """The field of an example that asks the same, which is empty if only reviews can answer it."""
        if not self._examples:
            return None
        similarities = self._example_vectors @ self._encode(parsed.text)
        nearest = self._examples[int(similarities.argmax())]
        return (nearest.field or "") if similarities.max() >= _SAME_AS_AN_EXAMPLE else None

    def _called(self, name: str) -> Subject | None:
        wanted = words(label(name))
        return next((each for each in self._subjects if each.key is None and words(label(each.field)) == wanted), None)

    def _own_terms(self, item: CatalogItem) -> set[str]:
        kinds = [entry for value in item.fields.values() if isinstance(value, list) for entry in entries(value)]
        return set(self._speech.stems(" ".join([item.name, *(kind for kind in kinds if len(kind.split()) <= 2)])))


def _first_with_value(subjects: list[Subject], item: CatalogItem) -> Subject:
    return next((each for each in subjects if each.value(item.fields) is not None), subjects[0])


def _is_just(subject: Subject, stems: frozenset[str], own_terms: Collection[str]) -> bool:
    """The question names nothing other than the subject, but for the item itself."""
    # Beside a flag, a word of the item's own changes the meaning: "hot dogs" at a place for hot dogs.
    allowed = subject.context | subject.scale | (set() if subject.is_choice else set(own_terms))
    return all(_among(stem, allowed) for stem in stems)


def _names(subject: Subject, stems: frozenset[str]) -> bool:
    return all(_among(term, stems) for term in subject.terms)


def _needed(subject: Subject, stems: frozenset[str], parsed: ParsedQuestion, chance: float) -> float:
    # A shared word inflates the similarity: "table tennis" and "table service".
    if any(_among(term, stems) for term in subject.terms):
        return _WHEN_MEASURED if subject.is_amount and parsed.seeks_amount else _WHEN_HALF_NAMED
    if subject.is_choice:
        return _WHEN_HINTED if stems & subject.scale else chance
    return math.inf if parsed.is_yes_or_no or subject.is_list else _OTHERWISE


def _among(stem: str, others: Collection[str]) -> bool:
    """The stemmer keeps "deliver" and "delivery" apart."""
    return any(_same_start(stem, other, max(5, len(stem) - 2, len(other) - 2)) for other in others)


def _same_start(first: str, second: str, length: int) -> bool:
    return first[:length] == second[:length]
