"""The fixed phrases of one language."""

import re
from collections.abc import Iterable
from functools import cache

from kibitz.shared.language.loader import language_data
from kibitz.shared.language.text import fold
from kibitz.shared.quantities import amount

PARAGRAPH_BREAK = "\n\n"


class Phrasebook:
    def __init__(self, language: str, phrases: dict[str, str]) -> None:
        self.language = language
        self.phrases = phrases

    def __call__(self, key: str, /, **values: object) -> str:
        return self.phrases[key].format(**values)

    def all_of(self, parts: Iterable[str]) -> str:
        return self._list("list_and", parts)

    def any_of(self, parts: Iterable[str]) -> str:
        return self._list("list_or", parts)

    def distance(self, kilometres: float) -> str:
        if kilometres < 0.975:
            return f"{max(round(kilometres * 20), 1) * 50} m"
        return amount(round(kilometres, 1), "km", self.language)

    def _list(self, key: str, parts: Iterable[str]) -> str:
        *most, last = list(parts) or [""]
        if re.search(self.phrases[f"{key}_changes_before"], fold(last)):
            key += "_changed"
        return self(key, most=", ".join(most), last=last) if most else last


@cache
def phrasebook(language: str) -> Phrasebook:
    return Phrasebook(language, language_data(language, "replies.phrases"))
