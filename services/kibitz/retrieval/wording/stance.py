"""Praise or complaint as a direction among the encoder's vectors, learned from example sentences."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
import yaml
from numpy.typing import NDArray

_TARGETS = {"praise": 1.0, "complaint": -1.0, "neutral": 0.0}
_RIDGE = 0.3


@cache
def stance_examples(language_code: str) -> dict[str, float]:
    text = files("kibitz.retrieval.wording").joinpath(f"stances.{language_code}.yaml").read_text("utf-8")
    return {example: _TARGETS[label] for label, examples in yaml.safe_load(text).items() for example in examples}


@dataclass(frozen=True)
class StanceModel:
    direction: NDArray[np.float32]
    offset: float

    @classmethod
    def fit(cls, vectors: NDArray[np.float32], targets: NDArray[np.float32]) -> "StanceModel":
        centre = vectors.mean(axis=0)
        centred = vectors - centre
        gram = centred @ centred.T
        # Scaled by the spread, because some encoders keep all their vectors close together.
        ridge = _RIDGE * gram.diagonal().mean() * np.eye(len(vectors))
        direction = (centred.T @ np.linalg.solve(gram + ridge, targets - targets.mean())).astype(np.float32)
        return cls(direction, float(targets.mean() - centre @ direction))

    def tone(self, vectors: NDArray[np.float16]) -> NDArray[np.float32]:
        """About 1 for praise, 0 for a plain statement and -1 for a complaint."""
        # Unlike a matrix product, einsum makes no wide copy of the vectors.
        return np.asarray(np.einsum("ij,j->i", vectors, self.direction) + self.offset, dtype=np.float32)
