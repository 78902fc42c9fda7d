"""Gives a phrase one form, whatever its case, accents and plurals."""

import re
from functools import lru_cache

from kibitz.shared.language.loader import language_data
from kibitz.shared.language.text import words
from kibitz.shared.language.wordlists import in_any_language

Phrase = tuple[str, ...]

_POSSESSIVE = re.compile(r"['’][sS]\b")
LACKING_BEFORE = frozenset(in_any_language("grammar.lacking_before"))
_LACKING_AFTER = frozenset(in_any_language("grammar.lacking_after"))
_AND = frozenset(in_any_language("grammar.ampersand"))
NOTHING = frozenset(in_any_language("grammar.nothing"))


@lru_cache(maxsize=100_000)
def _singular(word: str, language: str) -> str:
    for pattern, replacement in language_data(language, "grammar.inflections"):
        word = re.sub(pattern, replacement, word, count=1)
    return word


@lru_cache(maxsize=10_000)
def phrase(text: str, language: str) -> Phrase:
    """A word for something that is lacking gets a minus sign, so that "nuts" is not found in "nut-free"."""
    result: list[str] = []
    remaining = words(_POSSESSIVE.sub("", text))[::-1]
    if len(remaining) > 2:
        remaining = [word for word in remaining if word not in _AND]
    while remaining:
        word = remaining.pop()
        if remaining and word in LACKING_BEFORE:
            result.append("-" + _singular(remaining.pop(), language))
        elif remaining and remaining[-1] in _LACKING_AFTER:
            remaining.pop()
            result.append("-" + _singular(word, language))
        else:
            result.append(_singular(word, language))
    return tuple(result)


def head(text: str, language: str) -> str:
    """The word that says what kind of thing the phrase names."""
    return str((words(text) or [""])[language_data(language, "grammar.head")])


def contains(longer: Phrase, shorter: Phrase) -> bool:
    return any(longer[start : start + len(shorter)] == shorter for start in range(len(longer) - len(shorter) + 1))
