"""A message as words, each of which may be claimed as part of something that the catalog knows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby

from kibitz.shared.language.loader import LanguageFileError, language_data
from kibitz.shared.language.reported_speech import reported_spans
from kibitz.shared.language.text import fold
from kibitz.shared.quantities import Range

_LETTERS = r"[^\W\d_]"
_WORD = re.compile(rf"(?:[^\W_]|[\u0300-\u036f]|(?<={_LETTERS})['’`´-](?={_LETTERS})|(?<=\d)[.,:](?=\d))+")
_JOINERS = re.compile(r"['’`´-]")
_SENTENCE_END = re.compile(r"[.!?¿¡…\n]")
_PAUSE = re.compile(r"[,;:()—–]|\s-\s")


@cache
def word_classes(*names: str) -> frozenset[str]:
    """Checks the names against the language files, since a misspelt one would silently match no word."""
    if unknown := set(names).difference(language_data("en", "requests.words"), language_data("en", "requests.phrases")):
        raise LanguageFileError(f"requests.toml has no word class “{min(unknown)}”.")
    return frozenset(names)


# Words of these classes may also say what a person wants: "trail shoes", "longer sleeves".
_OPEN_CLASSES = word_classes("more", "less", "street", "bearing", "rated", "opening")


@dataclass(frozen=True, eq=False)
class Reference:
    """Items, by name ("Tokyo Express") or by position ("the second one")."""

    ids: tuple[str, ...]
    by_name: bool = True
    namesakes: tuple[str, ...] = ()
    """Other branches of the same name, which a rejection takes in."""


@dataclass(frozen=True, eq=False)
class PlaceName:
    name: str


@dataclass(frozen=True, eq=False)
class Amount:
    range: Range


@dataclass(frozen=True, eq=False)
class Comparative:
    measure: str
    lower: bool
    is_extreme: bool = False
    """As in "the cheapest"."""


@dataclass(frozen=True, eq=False)
class Term:
    """A known value of a constraint."""

    key: str
    value: str
    is_part: bool = False
    """It is one word of the catalog's value: "sushi" of "sushi bars"."""


Claim = Reference | PlaceName | Amount | Comparative | Term


@dataclass(eq=False, slots=True)
class Token:
    text: str
    word: str
    """Folded, with no hyphen or apostrophe, and with its spelling corrected."""
    start: int
    end: int
    before: str
    """The spaces and marks since the previous token."""
    after: str
    opens_sentence: bool
    classes: frozenset[str] = frozenset()
    """The word classes of `requests.toml` that list it, alone or in a phrase."""
    claim: Claim | None = None
    is_reported: bool = False
    """It is someone else's word, which the message only passes on."""

    def has_class(self, *names: str) -> bool:
        return not self.classes.isdisjoint(word_classes(*names))

    def is_a(self, *names: str) -> bool:
        """Like `has_class`, but false for a word that is part of a name or a value."""
        return not self.classes.isdisjoint(word_classes(*names)) and self.claim is None

    @property
    def is_content(self) -> bool:
        return self.classes <= _OPEN_CLASSES

    @property
    def is_free(self) -> bool:
        """It carries meaning, and nothing known accounts for it."""
        return self.claim is None and self.is_content

    @property
    def is_capitalised(self) -> bool:
        return self.text[:1].isupper() and not self.opens_sentence

    @property
    def follows_pause(self) -> bool:
        return self.opens_sentence or bool(_PAUSE.search(self.before))


NOTHING = Token("", "", 0, 0, "", "", opens_sentence=True, classes=frozenset({"edge"}))


def plain_words(text: str) -> list[str]:
    return [word for _, word in _words(text)]


def tokenize(text: str) -> list[Token]:
    words = _words(text)
    edges = [0, *(edge for match, _ in words for edge in match.span()), len(text)]
    gaps = [text[edges[at] : edges[at + 1]] for at in range(0, len(edges), 2)]
    tokens = [
        Token(match[0], word, *match.span(), gaps[at], gaps[at + 1], not at or bool(_SENTENCE_END.search(gaps[at])))
        for at, (match, word) in enumerate(words)
    ]
    reported = {at for start, end in reported_spans(text) for at in range(start, end)}
    for token in tokens if reported else ():
        token.is_reported = token.start in reported
    return tokens


def token_at(tokens: Sequence[Token], position: int) -> Token:
    return tokens[position] if 0 <= position < len(tokens) else NOTHING


def written(tokens: Sequence[Token]) -> str:
    return "".join(token.before * bool(at) + token.text for at, token in enumerate(tokens))


def assign(tokens: Sequence[Token], start: int, end: int, claim: Claim) -> None:
    """An earlier claim on any of these tokens is removed from all of its tokens."""
    displaced = [token.claim for token in tokens[start:end] if token.claim]
    for token in tokens if displaced else ():
        if token.claim in displaced:
            token.claim = None
    for token in tokens[start:end]:
        token.claim = claim


def units(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    """The tokens of each claim together, and the others one by one."""
    return (list(unit) for _, unit in groupby(tokens, key=lambda token: token.claim or token))


def _words(text: str) -> list[tuple[re.Match[str], str]]:
    """Each with its plain form. Accents on no letter, as in an emoticon, fold to nothing and are no word."""
    return [(match, word) for match in _WORD.finditer(text) if (word := _plain(match[0]).strip())]


def _plain(word: str) -> str:
    return _JOINERS.sub("", word).lower() if word.isascii() else fold(_JOINERS.sub("", word))
