"""The words of each language, which a package keeps beside its code as `en.toml`, `es.toml` and so on."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

from kibitz.shared.language.text import LANGUAGES, fold, language


@cache
def wordlist(package: str, code: str) -> dict[str, Any]:
    return tomllib.loads(files(package).joinpath(f"{code}.toml").read_text(encoding="utf-8"))


def in_any_language(package: str, name: str) -> list[str]:
    """A catalog's values need not be in the language that its agent speaks."""
    return [fold(phrase) for code in LANGUAGES for phrase in wordlist(package, code)[name]]


@cache
def stop_words() -> frozenset[str]:
    """Of every language."""
    return frozenset(word for code in LANGUAGES for word in language(code).stop_words)


def meanings(package: str, table: str) -> dict[str, str]:
    """A table of `meaning = [phrases]` in every language, turned round."""
    return {
        fold(phrase): meaning
        for code in LANGUAGES
        for meaning, phrases in wordlist(package, code)[table].items()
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
