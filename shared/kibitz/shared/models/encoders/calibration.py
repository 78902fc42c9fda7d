"""What an encoder's cosines are worth: their zero, and which scripts it can read."""

from collections.abc import Collection
from functools import cache

import numpy as np

from kibitz.shared.language.loader import language_data
from kibitz.shared.language.text import fold
from kibitz.shared.models.encoders.encoder import Encoder

# The second is a translation of the first, and the third is about the weather.
_PROBES = ("how do i reset my password?", "我怎样重置密码？", "明天会下雨吗？")
_CLEARLY_CLOSER = 0.3


@cache
def unrelated_cosine(encoder: Encoder, language: str) -> float:
    """Of texts that have nothing in common. Blocks, the first time."""
    vectors = encoder.encode([fold(each) for each in language_data(language, "examples.unrelated.documents")])
    return float(np.median((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]))


def is_latin(terms: Collection[str]) -> bool:
    """Takes folded terms. Most of them decide."""
    return 2 * sum(map(str.isascii, terms)) >= len(terms)


@cache
def reads_other_scripts(encoder: Encoder) -> bool:
    """To one that knows only English, all Chinese texts look alike. Blocks, the first time."""
    english, translation, unrelated = encoder.encode(_PROBES)
    return float(english @ (translation - unrelated)) > _CLEARLY_CLOSER
