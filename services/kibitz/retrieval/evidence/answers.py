"""The sentences of one item's reviews or description that answer a question."""

import numpy as np

from kibitz.contracts.stored.v1.catalog_pb2 import Evidence
from kibitz.retrieval.evidence.quotes import quote
from kibitz.retrieval.index.query import EncodedQuery
from kibitz.retrieval.index.query_expansion import expanded
from kibitz.retrieval.index.sentence_index import SentenceIndex

_ANSWERS = 5
_NEAR_BEST = 0.65
# The more sentences an item has, the better the best one matches by chance alone.
_RELEVANCE_BY_COUNT = np.log([60, 600]), (0.25, 0.36)
_UNSEEN_PENALTY = 0.22
_FURTHER_ANSWER = 0.6


def answering_quotes(index: SentenceIndex, query: EncodedQuery, position: int) -> list[Evidence]:
    """Best first, praise and complaint alike. Empty if no sentence is about the question."""
    rows = index.sentences.of_item(position)
    if not len(rows):
        return []
    relevance = index.match(query, rows).relevance
    needed = np.interp(np.log(len(rows)), *_RELEVANCE_BY_COUNT) + _UNSEEN_PENALTY * _unseen_share(index, query)
    if relevance.max() < needed:
        return []
    # An expanded query matches something whatever the subject, so it only orders the sentences that already match.
    scores = np.where(relevance >= _FURTHER_ANSWER * needed, index.match(expanded(index, query), rows).relevance, 0)
    best = np.argsort(-scores, kind="stable")[:_ANSWERS]
    return [quote(index, rows[place], scores[place]) for place in best if scores[place] >= _NEAR_BEST * scores.max()]


def confirming_quote(index: SentenceIndex, query: EncodedQuery, position: int) -> list[Evidence]:
    """One sentence to go with a yes or no from metadata. It is an extra, so it must have the question's rarest word."""
    keywords = index.texts.keywords
    if not query.terms:
        return []
    rows = np.intersect1d(index.sentences.of_item(position), keywords.rows_with(max(query.terms, key=keywords.rarity)))
    worded = {index.sentences.texts[row] for row in rows}
    return [each for each in answering_quotes(index, query, position) if each.text in worded][:1]


def _unseen_share(index: SentenceIndex, query: EncodedQuery) -> float:
    """How much of the question is in words that no review of any item has."""
    keywords = index.texts.keywords
    unseen = sum(keywords.rarity(term) for term in query.terms if not len(keywords.rows_with(term)))
    return unseen and unseen / sum(map(keywords.rarity, query.terms))
