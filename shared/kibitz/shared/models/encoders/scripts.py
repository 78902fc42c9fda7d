"""Which texts an encoder can read. To one that knows only English, all Chinese texts look alike."""

from collections.abc import Collection
from functools import cache

from kibitz.shared.models.encoders.encoder import Encoder

# The second is a translation of the first, and the third is about the weather.
_PROBES = ("how do i reset my password?", "我怎样重置密码？", "明天会下雨吗？")
_CLEARLY_CLOSER = 0.3


def is_latin(terms: Collection[str]) -> bool:
    """Takes folded terms. Most of them decide."""
    return 2 * sum(map(str.isascii, terms)) >= len(terms)


@cache
def reads_other_scripts(encoder: Encoder) -> bool:
    """Blocks, the first time."""
    english, translation, unrelated = encoder.encode(_PROBES)
    return float(english @ (translation - unrelated)) > _CLEARLY_CLOSER
