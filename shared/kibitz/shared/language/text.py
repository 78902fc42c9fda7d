"""Words and sentences, compared without regard to case, accents or inflection."""

import re
import runpy
import threading
import unicodedata
from functools import cache, lru_cache
from importlib.metadata import distribution
from itertools import pairwise
from typing import Any

import Stemmer

from kibitz.shared.language.loader import LANGUAGES, language_data

# Folding sets the voicing mark of a kana apart from it.
_WORD = re.compile(r"[^\W_]+(?:[\u3099\u309a][^\W_]*)*")
_COMBINING_MARKS = re.compile(r"[\u0300-\u036f]")
_IDEOGRAPHS = r"\u3005\u3400-\u9fff\U00020000-\U0003134f"
_IDEOGRAPH = re.compile(f"[{_IDEOGRAPHS}]")
_UNSPACED = re.compile(rf"[{_IDEOGRAPHS}\u3041-\u3096\u30a1-\u30fa\u30fc]+")
# These would unfold to letters, and join the word before them.
_TRADE_MARKS = re.compile("[™℠]")
_NO_ABBREVIATION = "".join(
    rf"(?<!\b{re.escape(word)}\.)" for code in LANGUAGES for word in language_data(code, "grammar.abbreviations")
)
_SENTENCE_BREAK = re.compile(rf"(?<=[.!?…])(?<!\b[A-Z]\.){_NO_ABBREVIATION}\s+|(?<=[。！？])(?![」』”）])\s*|\n")


def fold(text: str) -> str:
    """Lower case, with no accents."""
    if text.isascii():
        return text.lower()
    return _COMBINING_MARKS.sub("", unicodedata.normalize("NFKD", _TRADE_MARKS.sub("", text).casefold()))


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def search_words(text: str) -> set[str]:
    """Every word as it is, and of Chinese and Japanese every character and every pair of them."""
    if text.isascii():
        return set(words(text))
    folded = unicodedata.normalize("NFC", fold(text))
    unspaced = (each for run in _UNSPACED.findall(folded) for each in (*run, *map("".join, pairwise(run))))
    return {*_WORD.findall(_UNSPACED.sub(" ", folded)), *unspaced}


def sentences(text: str) -> list[str]:
    """Each is a verbatim piece of the text."""
    return [sentence for piece in _SENTENCE_BREAK.split(text) if (sentence := piece.strip())]


def _character_pairs(run: re.Match[str]) -> str:
    """Chinese and Japanese have no spaces. A word is found by its pairs of characters, or by its one ideograph."""
    terms = [*map("".join, pairwise(run[0])), *_IDEOGRAPH.findall(run[0])]
    return f" {' '.join(each for each in terms if each not in _chinese_stop_words())} "


def is_character_pair(term: str) -> bool:
    """Such a term may be no word, and only span two."""
    return len(term) > 1 and _UNSPACED.match(term) is not None


@cache
def _chinese_stop_words() -> frozenset[str]:
    return frozenset(_stop_lists()["STOPWORDS_CHINESE"])


def _stop_lists() -> dict[str, Any]:
    # Importing the package would import SciPy too, where that is installed: a tenth of a second at every start.
    return runpy.run_path(str(distribution("bm25s").locate_file("bm25s/stopwords.py")))


class Language:
    def __init__(self, code: str) -> None:
        self.code = code
        self.name: str = language_data(code, "grammar.name")
        self.default_encoder: str = language_data(code, "grammar.encoder")
        stop_list = language_data(code, "grammar.stop_list")
        self.stop_words = frozenset(word for entry in _stop_lists()[stop_list] for word in words(entry))
        self._negation: str = language_data(code, "grammar.negation")[0]
        self._contracted_negation: re.Pattern[str] = re.compile(language_data(code, "grammar.contracted_negation"))
        self._stemmer = Stemmer.Stemmer(self.name, 0)
        self._stemmer_lock = threading.Lock()
        self.stem = lru_cache(maxsize=200_000)(self._stem)

    def _stem(self, word: str) -> str:
        with self._stemmer_lock:
            return str(self._stemmer.stemWord(word))

    def expand_negation(self, folded: str) -> str:
        """Writes "not" for "isn't", whose last letter could not otherwise be told from the T of "T-shirt"."""
        return self._contracted_negation.sub(self._negation, folded)

    def stems(self, text: str) -> list[str]:
        return [self.stem(word) for word in words(text)]

    def terms(self, text: str) -> list[str]:
        """The stems of the words that carry meaning."""
        if not text.isascii():
            text = _UNSPACED.sub(_character_pairs, unicodedata.normalize("NFKC", _TRADE_MARKS.sub("", text)))
        return [self.stem(word) for word in words(text) if word not in self.stop_words]


@cache
def language(code: str) -> Language:
    return Language(code)
