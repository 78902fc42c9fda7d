"""The words of a language that memory looks out for."""

import re
from functools import cache

from kibitz.shared.language import language, words
from kibitz.shared.wordlists import any_of, wordlist


class Vocabulary:
    def __init__(self, code: str) -> None:
        listed = wordlist("kibitz.memory_sleep", code)
        self.language = language(code)
        self.months: list[str] = listed["months"]
        self.before_months = frozenset(listed["before_months"])
        self.unrelated: list[str] = listed["unrelated"]
        self.preference: dict[str, str] = listed["preference"]
        self.sentiment: dict[str, str] = listed["sentiment"]
        self._framing = frozenset(map(self.language.stem, listed["framing"]))
        self._liking, self._disliking = (
            frozenset(map(self.language.stem, listed["feelings"][name])) for name in ("likes", "dislikes")
        )
        self._first_person = frozenset(listed["first_person"])
        self._negations = frozenset(listed["negations"])
        self._supposing = frozenset(listed["supposing"])
        self._clause_break = re.compile(rf"[,;:]\s|\s[-–—]\s|{any_of(listed['conjunctions'])}", re.IGNORECASE)

    def content(self, text: str) -> set[str]:
        """The stems that say what a text is about."""
        return set(self.language.terms(text)) - self._framing - self._liking - self._disliking

    def clauses(self, sentence: str) -> list[str]:
        return self._clause_break.split(sentence)

    def is_about_oneself(self, text: str) -> bool:
        return not self._first_person.isdisjoint(words(text))

    def is_negated(self, text: str) -> bool:
        return not self._negations.isdisjoint(words(text))

    def supposes(self, sentence: str) -> bool:
        return not self._supposing.isdisjoint(words(sentence)[:2])

    def feeling_in(self, text: str) -> str:
        """`likes`, `dislikes` or `none`."""
        stems = set(self.language.stems(text))
        if stems & self._disliking:
            return "none" if self.is_negated(text) else "dislikes"
        if stems & self._liking:
            return "dislikes" if self.is_negated(text) else "likes"
        return "none"


@cache
def vocabulary(code: str) -> Vocabulary:
    return Vocabulary(code)
