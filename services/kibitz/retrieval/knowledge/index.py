"""Finds the sections that may answer a question, by the meaning and the words of their passages."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kibitz.retrieval.index.compact import AnyVectors
from kibitz.retrieval.index.dense import DenseIndex
from kibitz.retrieval.index.keywords import KeywordIndex, TermLists
from kibitz.retrieval.knowledge.question import Question
from kibitz.retrieval.knowledge.ranking import Candidate, Candidates
from kibitz.shared.agents.knowledge import Section
from kibitz.shared.language.text import is_character_pair, language

_BY_MEANING, _BY_WORDS = 60, 20


class KnowledgeIndex:
    """It has a row for each of the texts that `passages_of` gives. Making one blocks, and so does a search."""

    def __init__(
        self,
        sections: Sequence[Section],
        passages: Sequence[Sequence[str]],
        vectors: AnyVectors,
        language_code: str,
        first_position: int = 0,
    ) -> None:
        self._sections = sections
        self._first_position = first_position
        self._starts = np.cumsum([0, *map(len, passages)])
        self._dense = DenseIndex(vectors, unrelated=0, sketched=True)
        terms = language(language_code).terms
        # A title's words are in each of its passages already.
        self._keywords = KeywordIndex(
            TermLists(terms(text) if at else [] for own in passages for at, text in enumerate(own))
        )

    def candidates(self, question: Question, limit: int) -> Candidates:
        known = frozenset(term for term in question.terms if len(self._keywords.rows_with(term)))
        coverage = self._keywords.coverage([it for it in question.terms if it in known or not is_character_pair(it)])
        nearest = self._dense.nearest(question.vector, max(_BY_MEANING, 3 * limit))
        rows = np.concatenate([nearest, best_covering(coverage, max(_BY_WORDS, limit))])
        found = []
        for at in np.unique(np.searchsorted(self._starts, rows, side="right") - 1).tolist():
            own = np.arange(*self._starts[at : at + 2])
            vectors, covered = self._dense.vectors(own), float(coverage[own].max())
            found.append(Candidate(self._sections[at], self._first_position + at, vectors, covered))
        return Candidates(found, known, len(coverage) - len(self._sections))


def best_covering(coverage: NDArray[np.float32], count: int) -> NDArray[np.intp]:
    """The rows with the highest coverage. Among equals, the earlier."""
    least = np.partition(coverage, -count)[-count] if count < len(coverage) else 0
    rows = np.flatnonzero(coverage >= least)
    return rows[np.argsort(-coverage[rows], kind="stable")[:count]]
