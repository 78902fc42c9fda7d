"""What stands on a page. Lengths are in points; x grows to the right of the text, and y below it."""

from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

# In font sizes.
_SAME_LINE = 0.55
_WIDEST_SPACE = 0.95


@dataclass(eq=False)
class Font:
    is_bold: bool = False
    is_monospaced: bool = False
    is_proportional: bool = False
    """It is neither until it has drawn enough letters."""


@dataclass(eq=False, slots=True)
class Word:
    text: str
    left: float
    right: float
    baseline: float
    size: float
    font: Font
    follows_space: bool = True


class Rule(NamedTuple):
    """A straight line, across or down."""

    at: float
    start: float
    end: float


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Frame(NamedTuple):
    """The direction in which most of a page's text runs, as a quarter turn's cosine and sine."""

    cos: int = 1
    sin: int = 0

    def point(self, x: float, y: float) -> tuple[float, float]:
        return x * self.cos + y * self.sin, x * self.sin - y * self.cos

    def box(self, x1: float, y1: float, x2: float, y2: float) -> Box:
        (x1, y1), (x2, y2) = self.point(x1, y1), self.point(x2, y2)
        return Box(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))


class Span:
    """Words on one line."""

    __slots__ = ("baseline", "is_field", "left", "right", "size", "words")

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.left = min(word.left for word in words)
        self.right = max(word.right for word in words)
        longest = max(words, key=lambda word: (not word.font.is_monospaced and len(word.text) > 2, len(word.text)))
        self.baseline, self.size = longest.baseline, longest.size
        self.is_field = False

    @property
    def text(self) -> str:
        return "".join(f" {word.text}" if word.follows_space else word.text for word in self.words).strip()

    def compact(self) -> None:
        """Joins the words whose places no longer matter, or a long document would not fit in a worker's memory."""
        kept = self.words[:1]
        for (font, _), group in groupby(self.words[1:], lambda word: (word.font, word.size)):
            first, *others = group
            if not font.is_proportional:
                kept += first, *others
            else:
                first.text += "".join(f" {word.text}" if word.follows_space else word.text for word in others)
                first.right = max(word.right for word in (first, *others))
                kept.append(first)
        self.words = kept

    @property
    def middle(self) -> float:
        return self.baseline - self.size / 3

    @property
    def is_code(self) -> bool:
        """A letter that the font lacks is drawn in another."""
        return not self.is_field and all(
            word.font.is_monospaced or (len(word.text) < 3 and not word.text.isascii() and not word.follows_space)
            for word in self.words
        )

    @property
    def is_bold(self) -> bool:
        return all(word.font.is_bold for word in self.words)


@dataclass
class Page:
    number: int
    frame: Frame
    box: Box
    across: list[Rule]
    down: list[Rule]
    spans: list[Span] = field(default_factory=list)
    """In the order in which they were written, which is column after column and cell after cell."""


def is_level(one: Word | Span, other: Word | Span) -> bool:
    return abs(one.baseline - other.baseline) < _SAME_LINE * max(one.size, other.size)


def spans_of(words: list[Word], down: list[Rule]) -> list[Span]:
    """A wide gap or a rule ends a span."""
    runs: list[list[Word]] = []
    for word in words:
        if runs and _is_next(runs[-1][-1], word, down):
            runs[-1].append(word)
        else:
            word.follows_space = True
            runs.append([word])
    return list(map(Span, runs))


def _is_next(last: Word, word: Word, down: list[Rule]) -> bool:
    gap = max(word.left - last.right, last.left - word.right)  # Some scripts run leftwards.
    if gap > _WIDEST_SPACE * max(word.size, last.size) or not is_level(last, word):
        return False
    return not down or not any(last.right <= at <= word.left and start < word.baseline < end for at, start, end in down)
