"""Finds the field that answers a question. A wrong field is worse than none, for then the reviews are not asked."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from os.path import commonprefix

import numpy as np

from kibitz.retrieval.facts.asking import Asking, QuestionReader
from kibitz.retrieval.facts.subjects import Subject, subjects_of
from kibitz.retrieval.facts.topics import Topics
from kibitz.shared.encoders.encoder import Encoder, Vectors
from kibitz.shared.extensions import Catalog, CatalogItem
from kibitz.shared.fields import entries, label
from kibitz.shared.language import language, words

# Cosines between a question's content words and a subject's name, with the bonuses below.
_ENOUGH = 0.55
_ENOUGH_FOR_A_HINT = 0.25
_FOR_NAMING = 0.25
_FOR_EACH_OTHER_WORD = -0.12
_AGAINST_AN_UNNAMED_KEY = -0.2
_SAME_AS_AN_EXAMPLE = 0.8


class FieldMatcher:
    def __init__(self, catalog: Catalog, encoder: Encoder, reader: QuestionReader) -> None:
        self._speech = language(catalog.language)
        self._reader = reader
        self._subjects = subjects_of(catalog)
        self._topics = Topics(catalog, self._subjects, reader)
        self._examples = catalog.spec.examples.fields
        self._encode = lru_cache(maxsize=1024)(lambda text: encoder.encode([text])[0])
        self._names = _encoded(encoder, [subject.name for subject in self._subjects])
        self._example_vectors = _encoded(encoder, [example.question for example in self._examples])

    def subject(self, asking: Asking, item: CatalogItem, hint: str = "") -> Subject | None:
        """Chosen among the whole catalog's, so that an item that lacks the right field does not get the second best."""
        own_terms = self._own_terms(item)
        if (topic := self._topics.asked(asking, own_terms)) and topic.subjects:
            return next((each for each in topic.subjects if each.value(item.fields) is not None), topic.subjects[0])
        content = self._reader.content(asking.text)
        if not content or not self._subjects:
            return None
        scores = self._scores(content, own_terms)
        best = self._subjects[int(scores.argmax())]
        # "How is the parking?" names a field, and "how is the food?" only comes near one.
        is_named = best.terms == {self._speech.stem(word) for word in content} - (best.context - best.terms)
        if is_named:
            return best
        if (example := self._like_example(asking)) is not None:
            return self._called(example)
        if asking.seeks_opinion:
            return None
        if scores.max() >= _ENOUGH:
            return best
        hinted = self._called(hint)
        return hinted if hinted and scores[self._subjects.index(hinted)] >= _ENOUGH_FOR_A_HINT else None

    def _scores(self, content: Sequence[str], own_terms: Collection[str]) -> Vectors:
        stems = {self._speech.stem(word) for word in content}
        bonuses = [_bonus(subject, stems, own_terms) for subject in self._subjects]
        scores: Vectors = self._names @ self._encode(" ".join(content)) + np.array(bonuses, dtype=np.float32)
        return scores

    def _like_example(self, asking: Asking) -> str | None:
        """The field of an example that asks the same, which is empty if only reviews can answer it."""
        if not self._examples:
            return None
        similarities = self._example_vectors @ self._encode(asking.text)
        nearest = self._examples[int(similarities.argmax())]
        return (nearest.field or "") if similarities.max() >= _SAME_AS_AN_EXAMPLE else None

    def _called(self, name: str) -> Subject | None:
        wanted = words(label(name))
        return next((each for each in self._subjects if each.key is None and words(label(each.field)) == wanted), None)

    def _own_terms(self, item: CatalogItem) -> set[str]:
        kinds = [entry for value in item.fields.values() if isinstance(value, list) for entry in entries(value)]
        return set(self._speech.stems(" ".join([item.name, *(kind for kind in kinds if len(kind.split()) <= 2)])))


def _bonus(subject: Subject, stems: set[str], own_terms: Collection[str]) -> float:
    named = sum(any(_are_akin(term, stem) for stem in stems) for term in subject.terms) / max(len(subject.terms), 1)
    if subject.key is not None and named < 1:
        return _AGAINST_AN_UNNAMED_KEY
    known = subject.context | subject.scale
    others = [stem for stem in stems if stem not in own_terms and not any(_are_akin(stem, term) for term in known)]
    if named < 1 and not stems & subject.scale:
        # Half a name makes the encoder see a likeness that is not there: "table tennis" and "table service".
        return _FOR_EACH_OTHER_WORD * len(others) * (2 if named else 0.25)
    return _FOR_NAMING + _FOR_EACH_OTHER_WORD * len(others)


def _are_akin(first: str, second: str) -> bool:
    """The stemmer keeps "deliver" and "delivery" apart."""
    return first == second or len(commonprefix([first, second])) >= max(6, len(first) - 2, len(second) - 2)


def _encoded(encoder: Encoder, texts: Sequence[str]) -> Vectors:
    return encoder.encode(texts) if texts else np.zeros((0, encoder.dimensions), dtype=np.float32)
