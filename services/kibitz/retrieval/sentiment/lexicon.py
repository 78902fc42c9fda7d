"""A language's words of negation, praise and complaint."""

import re
from dataclasses import dataclass
from functools import cache

from kibitz.shared.language.loader import language_data
from kibitz.shared.language.text import Language, fold, language


@dataclass(frozen=True, eq=False)
class SentimentLexicon:
    language: Language
    negators: frozenset[str]
    absence_suffixes: frozenset[str]
    phrase_starts: frozenset[str]
    alternatives: frozenset[str]
    joiners: frozenset[str]
    exclusions: frozenset[str]
    excess: frozenset[str]
    clause_breaks: re.Pattern[str]
    praising_idioms: re.Pattern[str]
    complaining_idioms: re.Pattern[str]
    polarity_by_stem: dict[str, int]
    expected_stems: frozenset[str]
    openers: frozenset[str]
    fillers: frozenset[str]


@cache
def lexicon(code: str) -> SentimentLexicon:
    entries = language_data(code, "opinions")
    contrasts = _any_of([*entries["contrasts"], *entries["contrasting_idioms"]])

    def folded(name: str) -> frozenset[str]:
        return frozenset(map(fold, language_data(code, name)))

    def stems(key: str) -> list[str]:
        return language(code).stems(" ".join(entries[key]))

    return SentimentLexicon(
        language=language(code),
        negators=folded("opinions.negators"),
        absence_suffixes=folded("grammar.lacking_after"),
        phrase_starts=folded("opinions.phrase_starts"),
        alternatives=folded("grammar.or"),
        joiners=folded("opinions.joiners"),
        exclusions=folded("opinions.exclusions"),
        excess=folded("opinions.excess"),
        clause_breaks=re.compile(rf"[,;:()!?—–]|\s-+\s|--|\.\.+|{contrasts}"),
        praising_idioms=re.compile(_any_of(entries["praising_idioms"])),
        complaining_idioms=re.compile(_any_of(entries["complaining_idioms"])),
        polarity_by_stem=dict.fromkeys(stems("praise"), 1) | dict.fromkeys(stems("complaint"), -1),
        expected_stems=frozenset(stems("expected")),
        openers=folded("opinions.openers"),
        fillers=folded("opinions.fillers"),
    )


def _any_of(phrases: list[str]) -> str:
    return rf"\b(?:{'|'.join(re.escape(fold(phrase)) for phrase in phrases)})\b"
