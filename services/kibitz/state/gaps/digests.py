"""Digests that fit a column of integers, which keeps the indexes of misses small."""

from kibitz.shared.agents.bundle import digest
from kibitz.shared.language.loader import LANGUAGES
from kibitz.shared.language.text import language, words


def short_digest(text: str) -> int:
    return int(digest(text.encode())[-15:], 16)


def question_digest(agent: str, text: str) -> int:
    return short_digest(repr((agent, "question", words(text))))


def want_digest(agent: str, text: str) -> int:
    """Inflection and order make no other want."""
    stems = sorted(min((language(code).stem(word) for code in LANGUAGES), key=len) for word in words(text))
    return short_digest(repr((agent, "wanted", stems)))
