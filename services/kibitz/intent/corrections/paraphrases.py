"""Tells whether two questions ask the same.

The encoder finds the questions that are near. That is not enough, since "ship to Mexico" is near "ship to Canada". So
each term of either question must also have its counterpart in the other.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import OSA

from kibitz.intent.corrections.terms import Kind, Term, term_reader
from kibitz.shared.language.loader import language_data
from kibitz.shared.language.text import fold, words
from kibitz.shared.models.encoders.calibration import unrelated_cosine
from kibitz.shared.models.encoders.encoder import Encoder, Vectors, unit_rows

# Similarities run from 0 for unrelated to 1 for the same.
_NEAR = 0.5
_NESTED = 0.65
_ONE_TOPIC = 0.8
_ALMOST_THE_SAME = 0.87
# Of two questions and of two of their words, added up.
_COUNTERPARTS = 1.45
_TERMS_FOR_A_SPARE_ONE = 4
_MOST_COMPARED = 8
_TELLING = (Kind.FIXED, Kind.LISTED)
_SHORTEST_TYPO = 8


@dataclass(frozen=True)
class Likeness:
    position: int
    similarity: float
    is_same: bool
    is_one_topic: bool
    """Near enough to be counted together, though one answer may not do for both."""
    is_nested: bool = False
    """One asks all that the other does, and only adds a detail."""


class Paraphrases:
    """Its methods block while they encode."""

    def __init__(self, encoder: Encoder, language: str) -> None:
        self.encoder = encoder
        self.reader = term_reader(language)
        self._unrelated = unrelated_cosine(encoder, language)
        self._usual_word = self.encode(language_data(language, "examples.words.everyday")).mean(axis=0)

    def encode(self, texts: Sequence[str]) -> Vectors:
        return self.encoder.encode([fold(each) for each in texts])

    def near(self, text: str, vector: Vectors, others: Sequence[str], vectors: Vectors) -> Iterator[Likeness]:
        """The nearest first."""
        similarities = (vectors @ vector - self._unrelated) / (1 - self._unrelated)
        for at in np.argsort(-similarities, kind="stable")[:_MOST_COMPARED].tolist():
            if similarities[at] >= _NEAR:
                yield self._compared(text, others[at], at, float(similarities[at]))

    def _compared(self, one: str, other: str, position: int, similarity: float) -> Likeness:
        if words(one) == words(other):
            return Likeness(position, 1, True, True)
        left, right = self.reader.read(one), self.reader.read(other)
        spare = self._without_counterpart(self._unshared(left, right), self._unshared(right, left), similarity)
        spare = _without_implied(spare, left, right)
        if not (left and right) or any(each.kind in _TELLING for each in spare) or _go_other_ways(left, right):
            return Likeness(position, similarity, False, False)
        most_spare = max(1, len(left) // _TERMS_FOR_A_SPARE_ONE) if similarity >= _ALMOST_THE_SAME else 0
        is_same = len(spare) <= most_spare
        is_nested = similarity >= _NESTED and _is_one_sided(spare, left, right)
        return Likeness(position, similarity, is_same, is_same or is_nested or similarity >= _ONE_TOPIC, is_nested)

    def _unshared(self, own: Sequence[Term], others: Sequence[Term]) -> list[Term]:
        """It takes "gift card" for "giftcard", too."""
        shared = {each.stem for each in others}
        form = self.reader.lexicon.form
        for first, second in pairwise(others):
            shared |= {each.stem for each in own if form(each.word) == form([first.word, second.word])}
        for first, second in pairwise(own):
            if any(form(each.word) == form([first.word, second.word]) for each in others):
                shared |= {first.stem, second.stem}
        return list({each.stem: each for each in own if each.stem not in shared}.values())

    def _without_counterpart(self, left: Sequence[Term], right: Sequence[Term], similarity: float) -> list[Term]:
        pairs = [(one, other) for one in left for other in right if _may_pair(one, other)]
        if not pairs:
            return [*left, *right]
        said = list({each.word for pair in pairs for each in pair})
        # Single words are alike to some encoders merely for being single words.
        vectors = dict(zip(said, unit_rows(self.encode(said) - self._usual_word), strict=True))
        matched = {
            each
            for one, other in pairs
            if self._are_counterparts(one, other, similarity + float(vectors[one.word] @ vectors[other.word]))
            for each in (one, other)
        }
        return [each for each in (*left, *right) if each not in matched]

    def _are_counterparts(self, one: Term, other: Term, nearness: float) -> bool:
        short, long = sorted((one.stem, other.stem), key=len)
        if any(long == prefix + short for prefix in self.reader.negating_prefixes):
            return False
        things, forms = self.reader.lexicon.things, [self.reader.lexicon.form(it.word) for it in (one, other)]
        if things.differ(*forms):
            return False
        is_typo = len(one.word) >= _SHORTEST_TYPO and OSA.distance(one.word, other.word) <= 1
        return is_typo or things.is_same(*forms) or nearness >= _COUNTERPARTS


def _may_pair(one: Term, other: Term) -> bool:
    return Kind.FIXED not in (one.kind, other.kind) and not one.kind == other.kind == Kind.LISTED


def _is_one_sided(spare: Sequence[Term], left: Sequence[Term], right: Sequence[Term]) -> bool:
    return set(spare) < set(left) or set(spare) < set(right)


def _without_implied(spare: Sequence[Term], left: Sequence[Term], right: Sequence[Term]) -> list[Term]:
    """Drops what only one of the questions spells out."""
    is_one_sided = _is_one_sided(spare, left, right)
    return [each for each in spare if not (is_one_sided and each.kind == Kind.IMPLIED)]


def _go_other_ways(left: Sequence[Term], right: Sequence[Term]) -> bool:
    """As "from Canada" and "to Canada" do, or "PDF to Word" and "Word to PDF"."""
    shared = {each.stem for each in left} & {each.stem for each in right}
    own, others = (
        {(it.direction, it.stem) for it in side if it.direction and it.stem in shared} for side in (left, right)
    )
    return bool(own - others) and bool(others - own)


@cache
def paraphrases_for(encoder: Encoder, language: str) -> Paraphrases:
    return Paraphrases(encoder, language)
