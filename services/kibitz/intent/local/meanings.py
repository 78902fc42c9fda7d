"""Tells whether a short message means one particular thing, such as "I want the bot back"."""

import re
from functools import cache

from kibitz.intent.local.talk import CLEAR, TalkClassifier, can_be_talk
from kibitz.shared.language.text import words
from kibitz.shared.language.wordlists import any_of, fold_keeping_offsets, in_any_language
from kibitz.shared.models.encoders.encoder import Encoder

_NEGATED = re.compile(rf"{any_of(in_any_language('grammar.negation'))}([^,.;:!?]*)")


class MeaningClassifier(TalkClassifier):
    """Its examples are under `yes` and `no`."""

    def holds(self, text: str) -> bool:
        """Blocks."""
        return can_be_talk(text) and self.scores(text)["yes"] > CLEAR

    def _wording(self, text: str) -> list[set[str]]:
        """An encoder hardly tells "no more bot" from "more bot", so a negated word is a word of its own."""
        folded = fold_keeping_offsets(text)
        negated = {f"not {word}" for scope in _NEGATED.findall(folded) for word in words(scope)}
        return [*super()._wording(_NEGATED.sub(" ", folded)), negated]


@cache
def meaning_classifier(language: str, encoder: Encoder, table: str) -> MeaningClassifier:
    return MeaningClassifier(language, encoder, table)
