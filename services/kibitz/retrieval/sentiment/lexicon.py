"""A language's words of negation, praise and complaint."""

import re
from dataclasses import dataclass
from functools import cache

from kibitz.shared.language.loader import language_data
from kibitz.shared.language.text import Language, fold, language, words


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
    stems = language(code).stems
    contrasts = _any_of([*entries["contrasts"], *entries["contrasting_idioms"]])
    return SentimentLexicon(
        language=language(code),
        negators=frozenset(words(" ".join(entries["negators"]))),
        absence_suffixes=frozenset(words(" ".join(entries["absence_suffixes"]))),
        phrase_starts=frozenset(words(" ".join(entries["phrase_starts"]))),
        alternatives=frozenset(words(" ".join(entries["alternatives"]))),
        joiners=frozenset(words(" ".join(entries["joiners"]))),
        exclusions=frozenset(words(" ".join(entries["exclusions"]))),
        excess=frozenset(words(" ".join(entries["excess"]))),
        clause_breaks=re.compile(rf"[,;:()!?—–]|\s-+\s|--|\.\.+|{contrasts}"),
        praising_idioms=re.compile(_any_of(entries["praising_idioms"])),
        complaining_idioms=re.compile(_any_of(entries["complaining_idioms"])),
        polarity_by_stem=dict.fromkeys(stems(" ".join(entries["praise"])), 1)
        | dict.fromkeys(stems(" ".join(entries["complaint"])), -1),
        expected_stems=frozenset(stems(" ".join(entries["expected"]))),
        openers=frozenset(words(" ".join(entries["openers"]))),
        fillers=frozenset(words(" ".join(entries["fillers"]))),
    )


def _any_of(phrases: list[str]) -> str:
    return rf"\b(?:{'|'.join(re.escape(fold(phrase)) for phrase in phrases)})\b"
