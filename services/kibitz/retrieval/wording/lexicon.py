"""A language's words of negation, praise and complaint."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import yaml

from kibitz.shared.language import Language, fold, language, words


@dataclass(frozen=True, eq=False)
class Lexicon:
    language: Language
    negators: frozenset[str]
    absence_suffixes: frozenset[str]
    phrase_starts: frozenset[str]
    joiners: frozenset[str]
    excess: frozenset[str]
    clause_breaks: re.Pattern[str]
    praising_idioms: re.Pattern[str]
    polarity_by_stem: dict[str, int]
    expected_stems: frozenset[str]
    filler_stems: frozenset[str]


@cache
def lexicon(code: str) -> Lexicon:
    entries = yaml.safe_load(files("kibitz.retrieval.wording").joinpath(f"{code}.yaml").read_text("utf-8"))
    stems = language(code).stems
    contrasts = _any_of([*entries["contrasts"].split(), *entries["contrasting_idioms"]])
    return Lexicon(
        language=language(code),
        negators=frozenset(words(entries["negators"])),
        absence_suffixes=frozenset(words(entries["absence_suffixes"])),
        phrase_starts=frozenset(words(entries["phrase_starts"])),
        joiners=frozenset(words(entries["joiners"])),
        excess=frozenset(words(entries["excess"])),
        clause_breaks=re.compile(rf"[,;:()!?—–]|\s-+\s|--|\.\.+|{contrasts}"),
        praising_idioms=re.compile(_any_of(entries["praising_idioms"])),
        polarity_by_stem=dict.fromkeys(stems(entries["praise"]), 1) | dict.fromkeys(stems(entries["complaint"]), -1),
        expected_stems=frozenset(stems(entries["expected"])),
        filler_stems=frozenset(stems(entries["fillers"])),
    )


def _any_of(phrases: Iterable[str]) -> str:
    return rf"\b(?:{'|'.join(re.escape(fold(phrase)) for phrase in phrases)})\b"
