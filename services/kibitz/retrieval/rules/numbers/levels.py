"""Amounts that are given in words: "cheap", "$$", "cheaper than $20"."""

import re

from kibitz.shared.language.loader import language_data
from kibitz.shared.language.text import fold
from kibitz.shared.language.wordlists import any_of, in_any_language, meanings

_LEVELS = meanings("quantities.levels")
_ENDS = {"low": 0.0, "high": 1.0, "1": 0.0, "2": 0.5, "3": 1.0, "4": 1.0}
_END_BY_WORD = {word: _ENDS[meaning] for word, meaning in (meanings("quantities.ends") | _LEVELS).items()}
_SIGNS = r"(?<![\w$€£])[$€£]{1,4}(?![\w$€£]|\s\d)"
_LEVEL = re.compile(rf"{any_of(_LEVELS)}|{_SIGNS}")
_END = re.compile(rf"{any_of(_END_BY_WORD)}|{_SIGNS}")
_NEGATION = re.compile(any_of(in_any_language("quantities.level_negations")))
_RELATIVE = re.compile(any_of(meanings("quantities.relative")))
FREE = frozenset(in_any_language("quantities.free"))


def is_level(text: str) -> bool:
    return _LEVEL.fullmatch(fold(text)) is not None


def with_levels_as_numbers(text: str) -> str:
    folded = fold(text)
    start = bound.end() if (bound := _RELATIVE.match(folded)) else 0
    return folded[:start] + _LEVEL.sub(lambda level: _LEVELS.get(level[0]) or str(len(level[0])), folded[start:])


def is_negated(text: str) -> bool:
    return _NEGATION.search(fold(text)) is not None


def point_on_scale(text: str) -> float | None:
    """0 for the low end, 1 for the high end, None if the words do not say."""
    found = _END.search(fold(text))
    if found is None:
        return None
    point = _END_BY_WORD[found[0]] if found[0] in _END_BY_WORD else _ENDS[str(len(found[0]))]
    return 1 - point if is_negated(text) else point


def relative_bound(measure: str, lower: bool, limit: str, language: str) -> str:
    phrases = language_data(language, "quantities.relative")
    return f"{phrases.get(measure, phrases['other'])[0 if lower else 1]} {limit}"


def is_relative(value: str) -> bool:
    """Whether the value compares with items shown, as "cheaper than $20" does."""
    return _RELATIVE.match(fold(value)) is not None
