"""Recognises the questions that any catalog gets: how much, where, how well rated."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from kibitz.retrieval.facts.question import ParsedQuestion, QuestionReader
from kibitz.retrieval.facts.subjects import Subject
from kibitz.shared.extensions import Catalog
from kibitz.shared.language.fields import label
from kibitz.shared.language.loader import LANGUAGES, language_data
from kibitz.shared.language.text import Language, language, words
from kibitz.shared.platform.array_serialization import Stored
from kibitz.shared.quantities import unit_named


@dataclass(frozen=True)
class Topic:
    asks: re.Pattern[str]
    subjects: list[Subject]
    """Empty if the catalog has no such field."""


class Topics(Stored):
    _reader: QuestionReader
    _speech: Language
    _topics: list[Topic]

    def __init__(self, catalog: Catalog, subjects: Sequence[Subject], reader: QuestionReader) -> None:
        self._reader = reader
        self._speech = language(catalog.language)
        self._topics = []
        for name, topic in language_data(catalog.language, "questions.topics").items():
            names = [
                words(each) for code in LANGUAGES for each in language_data(code, "questions.topics")[name]["names"]
            ]
            role = getattr(catalog.spec.roles, topic["role"]) if "role" in topic else None
            by_role = [each for each in subjects if each.field == role and each.key is None]
            by_name = [each for each in subjects if _without_unit(each.key or each.field) in names]
            self._topics.append(Topic(re.compile(topic["asks"]), by_role + by_name))

    def asked(self, parsed: ParsedQuestion, own_terms: Collection[str]) -> Topic | None:
        """`own_terms` describe the item. Any other word changes the subject, as in "how much is delivery?"."""
        for topic in self._topics:
            rest, found = topic.asks.subn(" ", parsed.text)
            if found and all(self._speech.stem(word) in own_terms for word in self._reader.content(rest)):
                return topic
        return None


def _without_unit(name: str) -> list[str]:
    first, *rest = words(label(name)) or [""]
    return [first, *(word for word in rest if not unit_named(word))]
