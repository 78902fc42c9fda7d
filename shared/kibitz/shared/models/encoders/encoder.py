"""What every encoder offers, and how to call one without taking the threads or the cores that turns need."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from kibitz.shared.platform.workers.pools import WorkerThreads
from kibitz.shared.platform.workers.turn_steps import run_step

Vectors = NDArray[np.float32]

_TEXTS_OF_A_TURN = 4
_TEXTS_A_STEP = 16


class Encoder(Hashable, Protocol):
    name: str
    """Vectors may be compared, and reused, only under the same name."""
    dimensions: int

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One row of unit length for each text. Blocks, and may be called from several threads at once."""


def unit_rows(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return scaled


async def encode_in_steps(encoder: Encoder, texts: Sequence[str], workers: WorkerThreads, person: str) -> Vectors:
    if len(texts) <= _TEXTS_OF_A_TURN:
        return await run_step(encoder.encode, texts)
    return await encode_on_workers(encoder, texts, workers, person)


async def encode_on_workers(encoder: Encoder, texts: Sequence[str], workers: WorkerThreads, person: str) -> Vectors:
    steps = (texts[start : start + _TEXTS_A_STEP] for start in range(0, len(texts), _TEXTS_A_STEP))
    return np.concatenate([await workers.run(person, partial(encoder.encode, step)) for step in steps])
