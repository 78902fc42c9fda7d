"""Scores a phrase against groups of texts, such as the known values of each key."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from kibitz.shared.models.encoders.encoder import Encoder, Vectors, unit_rows
from kibitz.shared.platform.array_serialization import Stored


class GroupSimilarity(Stored):
    """Named groups of texts, to compare a phrase with."""

    _members: dict[str, list[str]]
    _stacked: Vectors
    _common: Vectors
    _centres: Vectors

    def __init__(self, groups: Mapping[str, Iterable[str]], encoder: Encoder) -> None:
        listed = {name: list(dict.fromkeys(texts)) for name, texts in groups.items()}
        self._members = {name: texts for name, texts in listed.items() if texts}
        self._stacked = encoder.encode([text for texts in self._members.values() for text in texts])
        means = np.array([vectors.mean(axis=0) for vectors in self._vectors.values()]).reshape(-1, encoder.dimensions)
        self._common = means.sum(axis=0) / max(2 * len(means), 1)
        self._centres = unit_rows(means - self._common)

    @cached_property
    def _vectors(self) -> dict[str, Vectors]:
        edges = pairwise(accumulate(map(len, self._members.values()), initial=0))
        return {name: self._stacked[start:end] for name, (start, end) in zip(self._members, edges, strict=True)}

    def affinities(self, vector: Vectors) -> dict[str, float]:
        """The cosine to each group's centre, after part of the overall mean is removed. Group size has no effect."""
        offset = vector - self._common
        return dict(zip(self._vectors, (self._centres @ offset / np.linalg.norm(offset)).tolist(), strict=True))

    def scores(self, vector: Vectors) -> dict[str, float]:
        """The cosine to each group's nearest members."""
        return {name: _nearness(vectors @ vector) for name, vectors in self._vectors.items()}

    def members(self, name: str, vector: Vectors) -> dict[str, float]:
        if name not in self._members:
            return {}
        return dict(zip(self._members[name], (self._vectors[name] @ vector).tolist(), strict=True))


def best(scores: Mapping[str, float], among: Sequence[str] | None = None) -> tuple[str, float]:
    names = list(scores if among is None else among)
    return max(((name, scores.get(name, 0.0)) for name in names), key=lambda scored: scored[1], default=("", 0.0))


def _nearness(similarities: Vectors) -> float:
    # The runner-up damps a chance resemblance to one member.
    top = np.sort(similarities)[-2:]
    return float(0.7 * top[-1] + 0.3 * top[0])
