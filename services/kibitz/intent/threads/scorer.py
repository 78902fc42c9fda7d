"""A small network that says which earlier line a line answers, from features of each pair of lines.

`weights.npz` is written by `scripts/train_threads.py`, from the Ubuntu IRC logs whose reply links were annotated for
Kummerfeld et al., "A Large-Scale Corpus for Conversation Disentanglement" (2019), CC BY 4.0.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from kibitz.intent.threads.lines import ChannelLine
from kibitz.shared.models.encoders.encoder import Vectors

WINDOW = 60
_LONGEST_MINUTES = 120

WEIGHTS = Path(__file__).with_name("weights.npz")

Layers = list[Vectors]
"""Each layer's matrix, with its biases as the last row."""


def _minutes(seconds: Vectors) -> Vectors:
    """In whole minutes, as in the logs that the scorer learnt from."""
    return np.log1p(np.clip(seconds // 60, 0, _LONGEST_MINUTES))


def _shape(line: ChannelLine) -> list[float]:
    return [np.log1p(len(line.text.split())) / 2, "?" in line.text, not line.text[:1].isalnum(), bool(line.mentions)]


class Features:
    def __init__(self, lines: Sequence[ChannelLine]) -> None:
        people = {speaker: index for index, speaker in enumerate(dict.fromkeys(line.speaker for line in lines))}
        self._lines = lines
        self._speakers = np.array([people[line.speaker] for line in lines])
        self._times = np.array([line.sent_at for line in lines])
        self._vectors = np.array([line.vector for line in lines])
        self._mentions = np.zeros((len(lines), len(people)), bool)
        for row, line in enumerate(lines):
            self._mentions[row, [people[person] for person in line.mentions if person in people]] = True
        self._shapes = np.array([_shape(line) for line in lines])

    def of(self, position: int) -> Vectors:
        """A row for each line of the window, oldest first. The last, the line itself, means a new conversation."""
        window = slice(max(position - WINDOW, 0), position + 1)
        speakers, mentions, shapes = self._speakers[window], self._mentions[window], self._shapes[window]
        distance = np.arange(len(speakers))[::-1]
        earlier = distance > 0
        me, named = speakers[-1], mentions[-1]
        mine, to_me = (speakers == me) & earlier, mentions[:, me] & earlier
        my_last = distance[mine].min(initial=WINDOW + 1)
        my_partners = mentions[mine & shapes[:, 3].astype(bool)][-1:].any(axis=0)
        same_speaker = (speakers[:, None] == speakers) & earlier
        said_since = np.triu(same_speaker, 1).sum(axis=1)
        age = _minutes(self._times[position] - self._times[window])
        similarity = (self._vectors[window] @ self._vectors[position]) * earlier

        about_the_line = [
            *shapes[-1],
            mine.any(),
            mine.mean(),
            np.log1p(my_last) / 2,
            age[mine].min(initial=5) / 2,
            to_me.any(),
            (to_me & (distance < my_last)).any(),
            named[speakers].any(),
            similarity.max(),
            np.log(len(set(speakers[-20:]))) / 2,
            shapes[:, 3].mean(),
            np.log(len(speakers)) / 4,
        ]
        about_the_pair = [
            *shapes.T,
            distance == 1,
            np.log1p(distance) / 2,
            age / 2,
            mine,
            to_me,
            named[speakers],
            (mentions & named).any(axis=1),
            my_partners[speakers],
            (mentions & my_partners).any(axis=1),
            np.log1p(same_speaker @ to_me.astype(float)),
            np.log1p(mentions[mine].sum(axis=0)[speakers]),
            said_since == 0,
            np.log1p(said_since),
            ~np.tril(same_speaker, -1).any(axis=1),
            distance < my_last,
            distance == my_last - 1,
            similarity,
            similarity - similarity.max(),
            (same_speaker * similarity).max(axis=1),
            self._rare_words_shared(window),
        ]
        pairs = np.array(about_the_pair, np.float32).T * earlier[:, None]
        return np.column_stack([~earlier, pairs, np.tile(about_the_line, (len(speakers), 1))]).astype(np.float32)

    def _rare_words_shared(self, window: slice) -> Vectors:
        *earlier, line = self._lines[window]
        shared = [line.terms & other.terms for other in earlier]
        counts = Counter(term for terms in shared for term in terms)
        return np.log1p(np.array([*(sum(1 / counts[term] for term in terms) for terms in shared), 0], np.float32))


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
