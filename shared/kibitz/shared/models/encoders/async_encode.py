"""Embeds what people have sent, without taking the threads or the cores that turns need."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from kibitz.shared.models.encoders.encoder import Encoder, Vectors
from kibitz.shared.platform.workers.threads import WorkerThreads
from kibitz.shared.platform.workers.turn_steps import run_step

_TEXTS_OF_A_TURN = 4
_TEXTS_A_STEP = 16


async def encode_in_steps(encoder: Encoder, texts: Sequence[str], workers: WorkerThreads, person: str) -> Vectors:
    if len(texts) <= _TEXTS_OF_A_TURN:
        return await run_step(encoder.encode, texts)
    return await encode_on_workers(encoder, texts, workers, person)


async def encode_on_workers(encoder: Encoder, texts: Sequence[str], workers: WorkerThreads, person: str) -> Vectors:
    steps = (texts[start : start + _TEXTS_A_STEP] for start in range(0, len(texts), _TEXTS_A_STEP))
    return np.concatenate([await workers.run(person, partial(encoder.encode, step)) for step in steps])
