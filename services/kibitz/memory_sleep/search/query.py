"""Parses a question into search terms, the speakers that it names, and a period."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kibitz.memory_sleep.analyzer import TextAnalyzer
from kibitz.shared.language.text import fold, words

MAX_QUERY_CHARACTERS = 2000
_MOST_QUESTIONS = 5
_SIDE_QUESTION_WEIGHT = 0.4
_WORD = re.compile(r"(@?)([^\W_]+)(?:['’]s\b)? ?")


@dataclass(frozen=True)
class Period:
    month: int
    year: int | None
    day: int | None


@dataclass(frozen=True)
class MemoryQuery:
    texts: dict[str, float]
    """With their weights, and without the speakers' names, which would match every greeting."""
    terms: dict[str, float]
    names: frozenset[str]
    asker: str | None
    """Set when they ask about themselves."""
    period: Period | None


def read_query(
    questions: Sequence[str], asker: str, is_name: Callable[[str], bool], analyzer: TextAnalyzer
) -> MemoryQuery:
    """The first question counts most."""
    names: set[str] = set()

    def without_name(word: re.Match[str]) -> str:
        if (word[1] or word[2][0].isupper()) and is_name(fold(word[2])):
            names.add(fold(word[2]))
            return ""
        return word[0]

    texts: dict[str, float] = {}
    asked = [question[:MAX_QUERY_CHARACTERS] for question in questions[:_MOST_QUESTIONS]]
    for question in asked:
        stripped = _WORD.sub(without_name, question)
        texts.setdefault(
            stripped if analyzer.language.terms(stripped) else question, _SIDE_QUESTION_WEIGHT if texts else 1
        )
    terms = {term: weight for text, weight in reversed(texts.items()) for term in analyzer.language.terms(text)}
    about_oneself = analyzer.is_about_oneself(asked[0])
    return MemoryQuery(
        texts, terms, frozenset(names), asker if about_oneself else None, _period(words(asked[0]), analyzer)
    )


def _period(said: list[str], analyzer: TextAnalyzer) -> Period | None:
    for at, word in enumerate(said):
        if word not in analyzer.months:
            continue
        around = said[max(at - 2, 0) : at + 3]
        numbers = [int(found[1]) for each in around if (found := re.fullmatch(r"(\d{1,4})[a-z]{0,2}", each))]
        if numbers or (at and said[at - 1] in analyzer.before_months):
            year = next((number for number in numbers if number > 1900), None)
            return Period(analyzer.months.index(word) + 1, year, next((each for each in numbers if each <= 31), None))
    return None
