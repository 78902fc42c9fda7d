"""Tells which words of a text can only have come from what is being forgotten, and takes them out."""

import re
from collections.abc import Collection, Iterable, Set
from dataclasses import dataclass, field
from functools import lru_cache

from kibitz.shared.language import LANGUAGES, fold, language, sentences, words
from kibitz.shared.wordlists import stop_words

GAP = "[…]"

_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")


@lru_cache(maxsize=100_000)
def _stems_of(piece: str) -> frozenset[str]:
    meaningful = [word for word in words(piece) if len(word) > 1 and word not in stop_words()]
    return frozenset(language(code).stem(word) for code in LANGUAGES for word in meaningful)


clear_stem_cache = _stems_of.cache_clear


def stems_in(*texts: str) -> set[str]:
    """In every language, for a person need not write in the agent's."""
    return set[str]().union(*map(_stems_of, set(" ".join(texts).split())))


def name_parts(name: str) -> set[str]:
    """One that is also a common word, as "Will" is, counts only as it was written."""
    return {word if fold(word) in stop_words() else fold(word) for word in _WORD.findall(name) if len(word) > 1}


def without_words_containing(parts: Collection[str], text: str) -> str:
    return _WORD.sub(lambda word: GAP if any(part in fold(word[0]) for part in parts) else word[0], text)


@dataclass(frozen=True)
class Redactor:
    forgotten: Set[str]
    """Stems."""
    explained: Set[str] = frozenset()
    """Stems that the text's writer also had from something that stays."""
    names: Set[str] = frozenset()
    """As `name_parts` gives them."""
    catalog_texts: Iterable[str] = ()
    """Names, facts and quotes. They are the catalog's, whatever words they have."""
    found: set[str] = field(default_factory=set)
    """The stems that were taken out."""

    def holds(self, text: str) -> bool:
        return bool(self._telling_words(text))

    def redacted(self, text: str) -> str:
        if not (telling := self._telling_words(text)):
            return text
        searched = text
        for each in self.catalog_texts:
            searched = searched.replace(each, " " * len(each))
        pieces, copied, end = [], 0, 0
        for sentence in sentences(text):
            start = text.index(sentence, end)
            end = start + len(sentence)
            if any(word in sentence for word in telling):
                hits = [each for each in _WORD.finditer(searched, start, end) if each[0] in telling]
                self.found.update(stems_in(*(each[0] for each in hits)))
                if hits:
                    # One shared word may be chance, and goes alone. A name or a second word shows the subject.
                    gap = hits[0].span() if len(hits) == 1 and not self._is_name(hits[0][0]) else (start, end)
                    pieces += [text[copied : gap[0]], GAP]
                    copied = gap[1]
        return "".join([*pieces, text[copied:]])

    def _telling_words(self, text: str) -> set[str]:
        """As they are written."""
        pieces = set(text.split())
        present = set[str]().union(*map(_stems_of, pieces))
        stems = {stem for stem in self.forgotten & present if stem not in self.explained}
        suspects = [piece for piece in pieces if not stems.isdisjoint(_stems_of(piece))] if stems else []
        telling = {word for word in _WORD.findall(" ".join(suspects)) if self._is_forgotten(word)}
        folded = fold(text) if self.names else ""
        if any(fold(name) in folded for name in self.names):
            telling.update(filter(self._is_name, _WORD.findall(" ".join(pieces))))
        return telling

    def _is_name(self, word: str) -> bool:
        return word in self.names or (fold(word) in self.names and fold(word) not in stop_words())

    def _is_forgotten(self, word: str) -> bool:
        stems = _stems_of(word)
        return not self.forgotten.isdisjoint(stems) and self.explained.isdisjoint(stems)
