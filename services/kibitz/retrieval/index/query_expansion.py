"""Pseudo-relevance feedback: moves a query's vector towards the sentences that match it best."""

from dataclasses import replace

import numpy as np

from kibitz.retrieval.index.query import EncodedQuery
from kibitz.retrieval.index.sentence_index import SentenceIndex
from kibitz.shared.models.encoders.encoder import unit_rows

_SENTENCES = 50
_ON_TOPIC = 0.3
_WEIGHT = 1.2


def expanded(index: SentenceIndex, query: EncodedQuery) -> EncodedQuery:
    matches = index.match(query, index.texts.dense.nearest(query.vector, 2 * _SENTENCES))
    best = np.argsort(-matches.relevance)[:_SENTENCES]
    weights = (matches.relevance[best] - _ON_TOPIC).clip(min=0)
    if not weights.any():
        return query
    centre = unit_rows(weights[None] @ index.texts.dense.vectors(matches.rows[best]))
    return replace(query, vector=unit_rows(query.vector + _WEIGHT * centre)[0])
