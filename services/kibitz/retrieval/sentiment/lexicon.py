"""A language's words of negation, praise and complaint. `en/opinions.toml` explains each list."""

import re
from functools import cache

from kibitz.shared.language.loader import language_data
from kibitz.shared.language.text import fold, language


class SentimentLexicon:
    def __init__(self, code: str) -> None:
        lists = language_data(code, "opinions")
        self.language = language(code)
        self.negators = _folded(lists["negators"])
        self.absence_suffixes = _folded(language_data(code, "grammar.lacking_after"))
        self.phrase_starts = _folded(lists["phrase_starts"])
        self.alternatives = _folded(language_data(code, "grammar.or"))
        self.joiners = _folded(lists["joiners"])
        self.exclusions = _folded(lists["exclusions"])
        self.excess = _folded(lists["excess"])
        self.openers = _folded(lists["openers"])
        self.fillers = _folded(lists["fillers"])
        contrasts = _any_of([*lists["contrasts"], *lists["contrasting_idioms"]])
        self.clause_breaks = re.compile(rf"[,;:()!?—–]|\s-+\s|--|\.\.+|{contrasts}")
        self.praising_idioms = re.compile(_any_of(lists["praising_idioms"]))
        self.complaining_idioms = re.compile(_any_of(lists["complaining_idioms"]))
        praise, complaint = self._stems(lists["praise"]), self._stems(lists["complaint"])
        self.polarity_by_stem = dict.fromkeys(praise, 1) | dict.fromkeys(complaint, -1)
        self.expected_stems = self._stems(lists["expected"])

    def _stems(self, listed: list[str]) -> frozenset[str]:
        return frozenset(map(self.language.stem, _folded(listed)))


@cache
def lexicon(code: str) -> SentimentLexicon:
    return SentimentLexicon(code)


def _folded(listed: list[str]) -> frozenset[str]:
    return frozenset(map(fold, listed))


def _any_of(phrases: list[str]) -> str:
    return rf"\b(?:{'|'.join(re.escape(fold(phrase)) for phrase in phrases)})\b"
