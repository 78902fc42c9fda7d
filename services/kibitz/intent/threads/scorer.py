"""A small network that says which earlier line a line answers.

`weights.npz` is written by `scripts/train_threads.py`, from the Ubuntu IRC logs whose reply links were annotated for
Kummerfeld et al., "A Large-Scale Corpus for Conversation Disentanglement" (2019), CC BY 4.0.
"""

from functools import cache
from pathlib import Path

import numpy as np

from kibitz.intent.threads.lines import Vectors

WEIGHTS = Path(__file__).with_name("weights.npz")

Layers = list[Vectors]
"""Each layer's matrix, with its biases as the last row."""


@cache
def trained_layers() -> Layers:
    with np.load(WEIGHTS) as stored:
        return [stored[name] for name in sorted(stored.files)]


def activations(layers: Layers, features: Vectors) -> list[Vectors]:
    """The input, every hidden layer, and the scores."""
    values = [features]
    for layer in layers:
        weighed = values[-1] @ layer[:-1] + layer[-1]
        values.append(weighed if layer is layers[-1] else np.maximum(weighed, 0))
    return values


def link_chances(features: Vectors) -> Vectors:
    scores = activations(trained_layers(), features)[-1][:, 0]
    odds: Vectors = np.exp(scores - scores.max())
    odds /= odds.sum()
    return odds
