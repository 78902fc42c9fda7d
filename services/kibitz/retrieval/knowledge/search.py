"""Scores passages by meaning and by words together, and keeps those that bear on the query."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kibitz.contracts.stored.v1.turn_pb2 import Citation
from kibitz.retrieval.index.keywords import KeywordIndex
from kibitz.retrieval.knowledge.vectors import PassageVectors
from kibitz.shared.agents.knowledge import Section
from kibitz.shared.language.loader import language_data
from kibitz.shared.language.text import fold, language
from kibitz.shared.models.encoders.encoder import Encoder, Vectors
from kibitz.shared.platform.workers.turn_steps import run_step

_CANDIDATES = 50
_WORDS_SHARE = 0.3
_LEAST_SCORE = 0.2
_LEAST_SHARE_OF_BEST = 0.6


def encode(encoder: Encoder, texts: Sequence[str]) -> Vectors:
    """Folded, like the vectors in the cache, so that accents never matter."""
    return encoder.encode([fold(text) for text in texts])


class KnowledgeIndex:
    """The passages of an agent's documents, searchable by meaning and by words. Making one blocks."""

    def __init__(
        self, passages: Sequence[Section], vectors: PassageVectors, language_code: str, encoder: Encoder
    ) -> None:
        self._passages = passages
        self._vectors = vectors
        self._encoder = encoder
        self._language = language(language_code)
        self._keywords = KeywordIndex([self._language.terms(passage.searched_text) for passage in passages])
        self._unrelated = unrelated_cosine(encoder, language_code)

    async def search(self, query: str, limit: int) -> list[Citation]:
        coverage, vector = await run_step(self._coverage_and_vector, query)
        cosines = await self._vectors.cosines(vector, max(limit, _CANDIDATES), best_covering(coverage, _CANDIDATES))
        candidates = [(self._passages[at], cosines[at], float(coverage[at])) for at in sorted(cosines)]
        return relevant(candidates, self._unrelated, limit)

    def _coverage_and_vector(self, query: str) -> tuple[NDArray[np.float32], Vectors]:
        terms = list(dict.fromkeys(self._language.terms(query)))
        return self._keywords.coverage(terms).clip(max=1), encode(self._encoder, [query])[0]


def relevant(candidates: Sequence[tuple[Section, float, float]], unrelated: float, limit: int) -> list[Citation]:
    """Takes each passage with its cosine and its coverage of the query's words. Among equals, the earlier wins."""
    scored = [
        (passage, (1 - _WORDS_SHARE) * max(0, cosine - unrelated) / (1 - unrelated) + _WORDS_SHARE * min(coverage, 1))
        for passage, cosine, coverage in candidates
    ]
    least = max(_LEAST_SCORE, _LEAST_SHARE_OF_BEST * max((score for _, score in scored), default=0))
    return citations(sorted((each for each in scored if each[1] >= least), key=lambda each: -each[1])[:limit])


def best_covering(coverage: NDArray[np.float32], count: int) -> list[int]:
    """The positions with the highest coverage. Among equals, the earlier."""
    return [int(at) for at in np.argsort(-coverage, kind="stable")[:count]]


def citations(scored: Sequence[tuple[Section, float]]) -> list[Citation]:
    return [
        Citation(
            number=number, title=passage.title, source=passage.source, text=passage.text, score=score, link=passage.link
        )
        for number, (passage, score) in enumerate(scored, 1)
    ]


def unrelated_cosine(encoder: Encoder, language_code: str) -> float:
    vectors = encode(encoder, language_data(language_code, "examples.unrelated.documents"))
    return float(np.median((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]))
