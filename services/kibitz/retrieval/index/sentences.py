"""Reviews and descriptions, cut into the sentences that are searched and quoted."""

import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kibitz.retrieval.index.compact import CompactTexts
from kibitz.shared.agents.catalog import CatalogItem, Review
from kibitz.shared.agents.turns.items import DESCRIPTION
from kibitz.shared.language.text import sentences as split_sentences
from kibitz.shared.platform.array_serialization import Stored

MAX_SENTENCE_CHARACTERS = 400

_PIECE = re.compile(rf"\S.{{0,{MAX_SENTENCE_CHARACTERS - 1}}}(?!\S)|\S{{{MAX_SENTENCE_CHARACTERS}}}", re.DOTALL)
_LETTER = re.compile(r"[^\W\d_]")


@dataclass(frozen=True)
class Sentences(Stored):
    """In order of item, so that an item's sentences are one slice. A source is a review or a description."""

    texts: CompactTexts
    lengths: NDArray[np.int16]
    item: NDArray[np.intp]
    source: NDArray[np.intp]
    source_ids: CompactTexts
    source_ratings: NDArray[np.float32]
    """NaN where there is none."""
    source_is_review: NDArray[np.bool_]

    def counts(self, items: int) -> NDArray[np.intp]:
        return np.concatenate([self._counts[:items], np.zeros(max(items - len(self._counts), 0), np.intp)])

    def of_item(self, position: int) -> NDArray[np.intp]:
        return np.arange(*np.searchsorted(self.item, [position, position + 1]))

    @cached_property
    def _counts(self) -> NDArray[np.intp]:
        return np.bincount(self.item)


def cut(text: str) -> list[str]:
    """Verbatim sentences. One that never ends is cut between words."""
    pieces = (piece.strip() for sentence in split_sentences(text) for piece in _PIECE.findall(sentence))
    return [piece for piece in pieces if _LETTER.search(piece)]


def cut_catalog(items: Sequence[CatalogItem], reviews: Sequence[Review], description_field: str | None) -> Sentences:
    positions = {item.id: position for position, item in enumerate(items)}
    sources = [(review, True) for review in reviews if review.item_id in positions]
    sources += [(description, False) for description in _descriptions(items, description_field)]
    sources.sort(key=lambda source: positions[source[0].item_id])
    lengths, counts = array("h"), array("i")

    def pieces() -> Iterator[str]:
        for source, _ in sources:
            own = cut(source.text)
            counts.append(len(own))
            lengths.extend(map(len, own))
            yield from own

    texts = CompactTexts(pieces())
    source_of_sentence = np.repeat(np.arange(len(sources)), counts)
    return Sentences(
        texts=texts,
        lengths=np.array(lengths, dtype=np.int16),
        item=np.array([positions[source.item_id] for source, _ in sources], dtype=np.intp)[source_of_sentence],
        source=source_of_sentence,
        source_ids=CompactTexts(source.id for source, _ in sources),
        source_ratings=np.array([source.rating for source, _ in sources], dtype=np.float32),
        source_is_review=np.array([is_review for _, is_review in sources], dtype=np.bool_),
    )


def _descriptions(items: Sequence[CatalogItem], field: str | None) -> Iterator[Review]:
    for item in items:
        if field and (value := item.fields.get(field)):
            yield Review(DESCRIPTION, item.id, "\n".join(map(str, value)) if isinstance(value, list) else str(value))
