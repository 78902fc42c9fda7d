"""What the checks know about a language."""

import re
from functools import cache
from importlib.resources import files

import yaml

from kibitz.shared.language import language, words

_CLAUSE_END = re.compile(r"[,.;:!?()\n—–]")

Claim = tuple[str, bool]
"""A stem, and whether it is denied."""


class Lexicon:
    def __init__(self, code: str) -> None:
        table = yaml.safe_load(files(__package__).joinpath("vocabulary", f"{code}.yaml").read_bytes())
        lists = {name: frozenset(entries.split()) for name, entries in table.items()}
        self.language = language(code)
        self.negations = lists["negations"]
        self.verdicts = lists["verdicts"]
        self.numbers = lists["numbers"]
        self.item_pronouns = lists["item_pronouns"]
        self.linking_verbs = lists["linking_verbs"]
        self._clause_breaks = lists["clause_breaks"]
        self._neutral = frozenset(map(self.language.stem, lists["neutral"]))

    def is_neutral(self, word: str) -> bool:
        return word in self.language.stop_words or self.language.stem(word) in self._neutral

    def telling_stems(self, text: str) -> set[str]:
        """Of the words that say something about an item."""
        return {self.language.stem(word) for word in words(text) if not (self.is_neutral(word) or word.isdigit())}

    def claims(self, text: str) -> set[Claim]:
        """A negation denies the rest of its clause."""
        found: set[Claim] = set()
        for clause in _CLAUSE_END.split(text):
            denied = False
            for word in words(clause):
                if word in self.negations or word in self._clause_breaks:
                    denied = word in self.negations
                elif word not in self.language.stop_words:
                    found.add((self.language.stem(word), denied))
        return found


@cache
def lexicon(code: str) -> Lexicon:
    return Lexicon(code)
