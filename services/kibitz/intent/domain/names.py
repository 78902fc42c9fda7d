"""Finds any item of a catalog by its name, the start of its name, or its SKU."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from kibitz.intent.domain.spelling import Speller
from kibitz.intent.lexicon import Lexicon
from kibitz.intent.tokens import Token, plain_words, token_at
from kibitz.shared.agents.agent import FieldRoles
from kibitz.shared.agents.catalog import CatalogItem
from kibitz.shared.language.fields import readable
from kibitz.shared.platform.array_serialization import Stored

_MOST_NAMESAKES = 50
_MOST_BRANCHES = 3
_LONGEST_NAME = 40
_LONGEST_SKU = 6
_MOST_SHARING_A_WORD = 200
_MOST_WORDS_LOOKED_UP = 8


@dataclass(frozen=True)
class NameMatch:
    length: int
    ids: tuple[str, ...]
    is_whole: bool


class Names(Stored):
    _ignored: set[str]
    _sorted: list[tuple[str, int, list[str], str]]
    _speller: Speller
    _by_sku: dict[str, str]
    _lexicon: Lexicon
    _by_base: dict[str, list[str]]
    """For each word, the first few items whose names have it."""

    def __init__(self, items: Sequence[CatalogItem], roles: FieldRoles, lexicon: Lexicon) -> None:
        self._ignored = lexicon.words_of("and") | lexicon.words_of("definite")
        # Names are compared with no spaces, so that "Mc Donalds" finds "McDonald's".
        spelt = [(self.spell(item.name), item.id) for item in items]
        self._sorted = sorted(("".join(words), at, words, item_id) for at, (words, item_id) in enumerate(spelt))
        self._speller = Speller(word for words, _ in spelt for word in words)
        self._lexicon = lexicon
        self._by_base = defaultdict(list)
        for item in items:
            for base in self.forms(item.name):
                if len(self._by_base[base]) < _MOST_SHARING_A_WORD:
                    self._by_base[base].append(item.id)
        codes = ((readable(item.fields.get(roles.sku)) if roles.sku else item.id, item.id) for item in items)
        self._by_sku = {
            code: item_id
            for text, item_id in codes
            if len(code := "".join(plain_words(text))) > 3 and _is_code(code, is_sku=bool(roles.sku))
        }

    def spell(self, name: str) -> list[str]:
        return [word for word in plain_words(name) if word not in self._ignored]

    def bases(self, text: str) -> list[str]:
        """Of the text's words, with typos corrected toward the words of names."""
        return [self._lexicon.base(self._speller.correct(word)) for word in self._pieces(text)[: 4 * _LONGEST_NAME]]

    def forms(self, name: str) -> set[str]:
        """The bases of a name's words and of each pair of them, so that "V-Neck" is "v neck" and "vneck"."""
        pieces = self._pieces(name)
        return set(map(self._lexicon.base, [*pieces, *map("".join, pairwise(pieces))]))

    def sharing_a_word(self, bases: Iterable[str]) -> list[str]:
        """The ids of the items whose names have one of the rarest of these."""
        postings = sorted(filter(None, map(self._by_base.get, sorted(bases))), key=len)[:_MOST_WORDS_LOOKED_UP]
        return list(dict.fromkeys(item_id for ids in postings for item_id in ids))

    def share_said(self, name: str, bases: Container[str]) -> float:
        """How many of the name's words are among these, alone or joined to a neighbour."""
        pieces = self._pieces(name)
        joined = [self._lexicon.base(one + other) in bases for one, other in pairwise(pieces)]
        said = [
            self._lexicon.base(piece) in bases or any(joined[max(at - 1, 0) : at + 1])
            for at, piece in enumerate(pieces)
        ]
        return sum(said) / max(len(said), 1)

    def _pieces(self, text: str) -> list[str]:
        return self.spell(text.replace("-", " "))

    def sku_at(self, tokens: Sequence[Token], start: int) -> NameMatch | None:
        codes = accumulate("".join(plain_words(token.text)) for token in tokens[start : start + _LONGEST_SKU])
        found = [(length, self._by_sku[code]) for length, code in enumerate(codes, 1) if code in self._by_sku]
        return NameMatch(found[-1][0], (found[-1][1],), is_whole=True) if found else None

    def name_at(self, tokens: Sequence[Token], start: int) -> NameMatch | None:
        """The longest run from `start` that is a whole name, or the first words of very few names."""
        found, typed = None, ""
        for length, token in enumerate(tokens[start : start + _LONGEST_NAME], 1):
            if token.word in self._ignored:
                if not typed:
                    return None
                continue
            word = "".join(plain_words(token.text))
            if not self._starting(typed + word, 1) and token.is_content:
                word = self._speller.correct(word, any_letter=bool(typed) or self._goes_on(tokens, start))
            typed += word
            candidates = self._starting(typed, _MOST_NAMESAKES)
            if not candidates:
                break
            found = _match(typed, length, candidates) or found
        return found

    def _goes_on(self, tokens: Sequence[Token], start: int) -> bool:
        """The next word continues a name that a corrected first word begins."""
        following = token_at(tokens, start + 1)
        corrected = self._speller.correct(tokens[start].word, any_letter=True)
        return following.is_content and bool(self._starting(corrected + following.word, 1))

    def _starting(self, typed: str, limit: int) -> list[tuple[str, int, list[str], str]]:
        first = bisect_left(self._sorted, (typed,))
        return [entry for entry in self._sorted[first : first + limit] if entry[0].startswith(typed)]


def _match(typed: str, length: int, candidates: Sequence[tuple[str, int, list[str], str]]) -> NameMatch | None:
    if whole := [item_id for name, _, _, item_id in candidates if name in (typed, f"{typed}s")]:
        return NameMatch(length, tuple(whole), is_whole=True)
    begun = [(name, item_id) for name, _, words, item_id in candidates if typed in accumulate(words)]
    if 0 < len({name for name, _ in begun}) <= _MOST_BRANCHES:
        return NameMatch(length, tuple(item_id for name, item_id in begun if name == begun[0][0]), is_whole=False)
    return None


def _is_code(code: str, is_sku: bool) -> bool:
    """Whether an id looks like a product code. "1500" and "lamp" are more likely a number and a word."""
    if code.isdigit():
        return is_sku or len(code) > 6
    return is_sku or any(map(str.isdigit, code))
