"""Word lists joined across all languages, and patterns that find their phrases."""

import re
from collections.abc import Iterable
from functools import cache

from kibitz.shared.language.loader import LANGUAGES, language_data
from kibitz.shared.language.text import fold, language, words


def in_any_language(name: str) -> list[str]:
    """A catalog's values need not be in the language that its agent speaks."""
    return [fold(phrase) for code in LANGUAGES for phrase in language_data(code, name)]


@cache
def stop_words() -> frozenset[str]:
    """Of every language."""
    return frozenset(word for code in LANGUAGES for word in language(code).stop_words)


def subject_words(message: str) -> set[str]:
    """The words that say what a chat message is about. "@Ann can you help with this?" has none."""
    return set(words(re.sub(r"@\S+", "", message))).difference(stop_words(), in_any_language("chat.pointing"))


def meanings(table: str) -> dict[str, str]:
    """A table of `meaning = [phrases]` in every language, turned round."""
    return {
        fold(phrase): meaning
        for code in LANGUAGES
        for meaning, phrases in language_data(code, table).items()
        for phrase in phrases
    }


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for the longest of the phrases, which never starts or ends between two letters."""
    edge = r"(?:(?<![^\W\d_])|(?![^\W\d_]))"
    choices = "|".join(re.escape(phrase) for phrase in sorted(set(phrases), key=len, reverse=True))
    return f"(?:{edge}(?:{choices}){edge})"


def fold_keeping_offsets(text: str) -> str:
    """Like `fold`, with one character for each, so that a span of the result is a span of the text."""
    if text.isascii():
        return text.lower()
    return "".join(folded if len(folded := fold(letter)) == 1 else letter for letter in text).replace("’", "'")
