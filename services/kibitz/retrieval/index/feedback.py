"""Moves a probe towards the way that this catalog's reviewers speak of its subject."""

from dataclasses import replace

import numpy as np

from kibitz.retrieval.index.passage_index import PassageIndex
from kibitz.retrieval.index.probe import Probe
from kibitz.shared.models.encoders.encoder import unit_rows

_PASSAGES = 50
_ON_TOPIC = 0.3
_WEIGHT = 1.2


def widened(index: PassageIndex, probe: Probe) -> Probe:
    matches = index.match(probe, index.texts.dense.nearest(probe.vector, 2 * _PASSAGES))
    best = np.argsort(-matches.relevance)[:_PASSAGES]
    weights = (matches.relevance[best] - _ON_TOPIC).clip(min=0)
    if not weights.any():
        return probe
    centre = unit_rows(weights[None] @ index.texts.dense.vectors(matches.rows[best]))
    return replace(probe, vector=unit_rows(probe.vector + _WEIGHT * centre)[0])
