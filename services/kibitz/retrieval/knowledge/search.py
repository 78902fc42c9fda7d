"""Scores passages by meaning and by words together, and keeps those that bear on the query."""

import asyncio
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kibitz.contracts.v1.turn_pb2 import Citation
from kibitz.retrieval.index.keywords import KeywordIndex
from kibitz.retrieval.knowledge.vectors import PassageVectors
from kibitz.shared.agents.knowledge import Passage
from kibitz.shared.encoders.encoder import Encoder, Vectors
from kibitz.shared.language import fold, language
from kibitz.shared.wordlists import wordlist

_CANDIDATES = 50
_WORDS_SHARE = 0.3
_LEAST_SCORE = 0.2
_LEAST_SHARE_OF_BEST = 0.6


def searched_text(passage: Passage) -> str:
    return f"{passage.title}\n{passage.text}"


def encode(encoder: Encoder, texts: Sequence[str]) -> Vectors:
    """Folded, like the vectors in the cache, so that accents never matter."""
    return encoder.encode([fold(text) for text in texts])


class Shelf:
    """Passages, searchable by their words. Making one blocks."""

    def __init__(self, passages: Sequence[Passage], language_code: str, encoder: Encoder) -> None:
        self.passages = passages
        self.encoder = encoder
        self._language = language(language_code)
        self._keywords = KeywordIndex([self._language.terms(searched_text(passage)) for passage in passages])
        self._unrelated = _unrelated_cosine(encoder, language_code)

    def coverage(self, query: str) -> NDArray[np.float32]:
        return self._keywords.coverage(list(dict.fromkeys(self._language.terms(query)))).clip(max=1)

    async def search(self, vectors: PassageVectors, query: str, limit: int) -> list[Citation]:
        coverage = await asyncio.to_thread(self.coverage, query)
        (vector,) = await asyncio.to_thread(encode, self.encoder, [query])
        cosines = await vectors.cosines(vector, max(limit, _CANDIDATES), best_worded(coverage, _CANDIDATES))
        scores = {at: self._score(cosine, float(coverage[at])) for at, cosine in cosines.items()}
        least = max(_LEAST_SCORE, _LEAST_SHARE_OF_BEST * max(scores.values(), default=0))
        best = sorted((at for at in scores if scores[at] >= least), key=lambda at: (-scores[at], at))[:limit]
        return citations([(self.passages[at], scores[at]) for at in best])

    def _score(self, cosine: float, coverage: float) -> float:
        meaning = max(0, cosine - self._unrelated) / (1 - self._unrelated)
        return (1 - _WORDS_SHARE) * meaning + _WORDS_SHARE * coverage


def best_worded(coverage: NDArray[np.float32], count: int) -> list[int]:
    """Among equals, the earlier."""
    return [int(at) for at in np.argsort(-coverage, kind="stable")[:count]]


def citations(scored: Sequence[tuple[Passage, float]]) -> list[Citation]:
    return [
        Citation(number=number, title=passage.title, source=passage.source, text=passage.text, score=score)
        for number, (passage, score) in enumerate(scored, 1)
    ]


def _unrelated_cosine(encoder: Encoder, language_code: str) -> float:
    vectors = encode(encoder, wordlist("kibitz.retrieval.knowledge", language_code)["unrelated"])
    return float(np.median((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]))
