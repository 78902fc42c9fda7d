"""Measures how close in meaning a few words are to each of a catalog's field names."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

from kibitz.shared.language.loader import language_data
from kibitz.shared.models.encoders.encoder import Encoder, Vectors, unit_rows
from kibitz.shared.platform.array_serialization import Stored


class FieldSimilarity(Stored):
    """Single words all encode somewhat alike, so each is put in a sentence, and the mean vector is subtracted."""

    chance: float
    _encoder: Encoder
    _frame: str
    _shared: Vectors
    _names: Vectors

    def __init__(self, encoder: Encoder, names: Sequence[str], language: str) -> None:
        words = language_data(language, "questions")
        self._encoder = encoder
        self.chance = words["chance"]
        self._frame = words["frame"]
        vectors = encoder.encode([self._frame.format(name) for name in [*names, *words["unrelated"]]])
        self._shared = vectors.mean(axis=0)
        self._names = unit_rows(vectors - self._shared)[: len(names)]

    @cached_property
    def to(self) -> Callable[[str], Vectors]:
        return lru_cache(maxsize=1024)(self._to)

    def _to(self, text: str) -> Vectors:
        cosines: Vectors = self._names @ unit_rows(self._encoder.encode([self._frame.format(text)]) - self._shared)[0]
        return cosines
