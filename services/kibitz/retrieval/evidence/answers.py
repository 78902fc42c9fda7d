"""The sentences of one item's reviews or description that answer a question."""

import numpy as np

from kibitz.contracts.stored.v1.catalog_pb2 import Evidence
from kibitz.retrieval.evidence.quotes import quote
from kibitz.retrieval.index.feedback import widened
from kibitz.retrieval.index.passage_index import PassageIndex
from kibitz.retrieval.index.probe import Probe

_ANSWERS = 5
_NEAR_BEST = 0.65
# The more sentences an item has, the better the best one matches by chance alone.
_RELEVANCE_BY_COUNT = np.log([60, 600]), (0.25, 0.36)
_UNHEARD_PENALTY = 0.22
_FURTHER_ANSWER = 0.6


def answering(index: PassageIndex, probe: Probe, position: int) -> list[Evidence]:
    """Best first, praise and complaint alike. Empty when nothing speaks of it."""
    rows = index.passages.of_item(position)
    if not len(rows):
        return []
    relevance = index.match(probe, rows).relevance
    needed = np.interp(np.log(len(rows)), *_RELEVANCE_BY_COUNT) + _UNHEARD_PENALTY * _unheard_share(index, probe)
    if relevance.max() < needed:
        return []
    # Widening finds other words for the subject, and would find something for any subject: so it only orders.
    scores = np.where(relevance >= _FURTHER_ANSWER * needed, index.match(widened(index, probe), rows).relevance, 0)
    best = np.argsort(-scores, kind="stable")[:_ANSWERS]
    return [quote(index, rows[place], scores[place]) for place in best if scores[place] >= _NEAR_BEST * scores.max()]


def bearing_out(index: PassageIndex, probe: Probe, position: int) -> list[Evidence]:
    """One sentence to go with a yes or no from metadata. It is an extra, so it must have the question's rarest word."""
    keywords = index.texts.keywords
    if not probe.terms:
        return []
    rows = np.intersect1d(index.passages.of_item(position), keywords.rows_with(max(probe.terms, key=keywords.rarity)))
    worded = {index.passages.texts[row] for row in rows}
    return [each for each in answering(index, probe, position) if each.text in worded][:1]


def _unheard_share(index: PassageIndex, probe: Probe) -> float:
    """How much of the question is in words that no review of any item has."""
    keywords = index.texts.keywords
    unheard = sum(keywords.rarity(term) for term in probe.terms if not len(keywords.rows_with(term)))
    return unheard and unheard / sum(map(keywords.rarity, probe.terms))
