"""Trains the scorer that tells a channel's conversations apart: `python -m scripts.train_threads IRC/train`.

A support channel is busy, and people there name whom they answer. Most channels are neither. So each log is also
learnt from with only a few conversations left in, with and without the names.
"""

import dataclasses
import random
import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from kibitz.intent.threads.lines import ChannelLine, read_lines, with_vectors
from kibitz.intent.threads.scorer import WEIGHTS, WINDOW, Features, Layers, activations
from kibitz.shared.agents.agent import Agent
from kibitz.shared.language.text import language
from kibitz.shared.models.encoders.encoder import Vectors
from kibitz.shared.models.encoders.loader import encoder_for
from kibitz.shared.platform.settings import Settings
from scripts.irc_logs import FIRST_ANNOTATED, read_links, read_log

LOGS = 100
HIDDEN = (64, 32)
EPOCHS = 5
BATCH = 64
QUIET_CHANNELS = 10

Example = tuple[Vectors, Vectors]
"""The features of a line's candidates, and which of them are right."""
chance = random.Random(0)


def examples_in(lines: dict[int, ChannelLine], links: dict[int, set[int]]) -> Iterator[Example]:
    numbers = sorted(lines)
    features = Features([lines[number] for number in numbers])
    for position, number in enumerate(numbers):
        right = [each in links.get(number, ()) for each in numbers[max(position - WINDOW, 0) : position + 1]]
        if any(right):
            yield features.of(position).astype(np.float16), np.array(right, np.float32)


def conversations_in(links: dict[int, set[int]]) -> list[list[int]]:
    """In the order of their first lines."""
    starts: dict[int, int] = {}
    members: dict[int, list[int]] = {}
    for number in sorted(links):
        starts[number] = starts.get(max(links[number]), number)
        members.setdefault(starts[number], []).append(number)
    return list(members.values())


def examples_from(log: Path) -> Iterator[Example]:
    links = read_links(log)
    first = FIRST_ANNOTATED - WINDOW
    messages = read_log(log)[first : max(links) + 1]
    if chance.random() < 0.5:
        for message in messages:  # So that a notice is known by more than the marks before it.
            message.text = message.text.removeprefix("=== ")
    encode = encoder_for(Agent(name="training"), Settings()).encode
    read = read_lines(messages, language("en"))
    lines = dict(enumerate(with_vectors(read, encode([line.text for line in read])), first))
    yield from examples_in(lines, links)

    talks = [members for members in conversations_in(links) if len(members) > 2]
    for _ in range(QUIET_CHANNELS if talks else 0):
        start, keeps_names = chance.randrange(len(talks)), chance.choice([0, 0, 0.2, 1])
        kept = [number for members in talks[start : start + chance.randint(1, 4)] for number in members[:25]]
        quiet = {
            number: lines[number]
            if chance.random() < keeps_names
            else dataclasses.replace(lines[number], mentions=frozenset())
            for number in kept
        }
        yield from examples_in(quiet, links)


def gradients(layers: Layers, batch: list[Example]) -> tuple[float, Layers]:
    """Of the mean negative log chance of a right link."""
    sizes = [len(right) for _, right in batch]
    starts = np.cumsum([0, *sizes[:-1]])
    values = activations(layers, np.concatenate([features for features, _ in batch], dtype=np.float32))
    scores = values[-1][:, 0]
    odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-12
    right_odds = odds * np.concatenate([right for _, right in batch])
    total, right_total = np.add.reduceat(odds, starts), np.add.reduceat(right_odds, starts)
    slope = (odds / np.repeat(total, sizes) - right_odds / np.repeat(right_total, sizes))[:, None] / len(batch)
    found = []
    for layer, inputs in zip(reversed(layers), reversed(values[:-1]), strict=True):
        found.append(np.vstack([inputs.T @ slope, slope.sum(axis=0)]))
        slope = (slope @ layer[:-1].T) * (inputs > 0)
    return float(np.log(total / right_total).mean()), found[::-1]


def train(examples: list[Example]) -> Layers:
    """With Adam, and a rate that falls to nothing."""
    widths, noise = [examples[0][0].shape[1], *HIDDEN, 1], np.random.default_rng(0)
    layers = [
        noise.normal(0, (2 / rows) ** 0.5, (rows + 1, columns)).astype(np.float32) for rows, columns in pairwise(widths)
    ]
    means, squares = [0 * layer for layer in layers], [0 * layer for layer in layers]
    starts = range(0, len(examples), BATCH)
    for epoch in range(EPOCHS):
        chance.shuffle(examples)
        losses = []
        for step, start in enumerate(starts, epoch * len(starts)):
            loss, slopes = gradients(layers, examples[start : start + BATCH])
            rate = 0.004 * (1 - step / (EPOCHS * len(starts)))
            for layer, slope, mean, square in zip(layers, slopes, means, squares, strict=True):
                mean += 0.1 * (slope - mean)
                square += 0.01 * (slope**2 - square)
                layer -= rate * (mean / (np.sqrt(square) + 1e-8) + 0.01 * layer)
            losses.append(loss)
        print(f"epoch {epoch + 1}: loss {np.mean(losses):.3f}", flush=True)
    return layers


def main() -> None:
    logs = sorted(Path(sys.argv[1]).glob("*.ascii.txt"))
    examples = [example for log in chance.sample(logs, min(LOGS, len(logs))) for example in examples_from(log)]
    print(f"{len(examples):,} examples", flush=True)
    np.savez_compressed(WEIGHTS, *train(examples))


if __name__ == "__main__":
    main()
