"""Tells which words of a text can only have come from what is being forgotten, and takes them out."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from kibitz.shared.language import LANGUAGES, fold, language, sentences, words
from kibitz.shared.wordlists import stop_words

GAP = "[…]"

_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")


def stems_in(*texts: str) -> set[str]:
    """In every language, for a person need not write in the agent's."""
    meaningful = [word for word in set(words(" ".join(texts))) - stop_words() if len(word) > 1]
    return {stem for code in LANGUAGES for stem in map(language(code).stem, meaningful)}


def name_parts(name: str) -> set[str]:
    """One that is also a common word, as "Will" is, counts only as it was written."""
    return {word if fold(word) in stop_words() else fold(word) for word in _WORD.findall(name) if len(word) > 1}


@dataclass(frozen=True)
class Redactor:
    forgotten: Collection[str]
    """Stems."""
    explained: Collection[str] = ()
    """Stems that the text's writer also had from something that stays."""
    names: Collection[str] = ()
    """As `name_parts` gives them. Nothing explains a name."""
    item_names: Iterable[str] = ()
    """They are the catalog's, whatever words they have."""
    found: set[str] = field(default_factory=set)
    """The stems that were taken out."""

    def holds(self, text: str) -> bool:
        if not self.names and stems_in(text).isdisjoint(self.forgotten):
            return False
        return any(self._is_name(word) or self._is_forgotten(word) for word in set(_WORD.findall(text)))

    def redacted(self, text: str) -> str:
        pieces, rest = [], text
        for sentence in sentences(text) if self.holds(text) else ():
            before, _, rest = rest.partition(sentence)
            pieces += [before, self._sentence(sentence)]
        return "".join([*pieces, rest])

    def _sentence(self, sentence: str) -> str:
        """One shared word may be chance, and goes alone. A name or a second word shows what the sentence is about."""
        searched = sentence
        for name in self.item_names:
            searched = searched.replace(name, " " * len(name))
        telling = [each for each in _WORD.finditer(searched) if self._is_name(each[0]) or self._is_forgotten(each[0])]
        self.found.update(stems_in(*(each[0] for each in telling)))
        match telling:
            case []:
                return sentence
            case [only] if not self._is_name(only[0]):
                return sentence[: only.start()] + GAP + sentence[only.end() :]
        return GAP

    def _is_name(self, word: str) -> bool:
        return word in self.names or (fold(word) in self.names and fold(word) not in stop_words())

    def _is_forgotten(self, word: str) -> bool:
        stems = stems_in(word)
        return any(each in self.forgotten for each in stems) and not any(each in self.explained for each in stems)
