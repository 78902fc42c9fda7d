"""Tells whether a short message means one particular thing, such as "I want the bot back"."""

import re
from collections.abc import Collection
from functools import cache

from kibitz.intent.local.talk import CLEAR, TalkClassifier, can_be_talk
from kibitz.shared.language.text import words
from kibitz.shared.language.wordlists import any_of, fold_keeping_offsets, in_any_language
from kibitz.shared.models.encoders.encoder import Encoder

_NEGATED = re.compile(rf"{any_of(in_any_language('grammar.negation'))}([^,.;:!?]*)")


class MeaningClassifier(TalkClassifier):
    def holds(self, text: str, kinds: Collection[str]) -> bool:
        """Whether it is of one of these kinds. Blocks."""
        scores = self.scores(text) if can_be_talk(text) else {}
        return sum(max(score, 0) for kind, score in scores.items() if kind in kinds) > CLEAR

    def _wording(self, text: str) -> list[set[str]]:
        """An encoder hardly tells "no more bot" from "more bot", so a negated word is a word of its own."""
        folded = fold_keeping_offsets(text)
        negated = {f"not {word}" for scope in _NEGATED.findall(folded) for word in words(scope)}
        return [*super()._wording(_NEGATED.sub(" ", folded)), negated]


def declines_person(text: str, language: str, encoder: Encoder) -> bool:
    """As "no need for a human" does, which is worded like a request for one. Blocks."""
    is_negated = bool(_NEGATED.search(fold_keeping_offsets(text)))
    kinds = "yes", "giving_up"
    return is_negated and meaning_classifier(language, encoder, "handoffs.returning").holds(text, kinds)


@cache
def meaning_classifier(language: str, encoder: Encoder, table: str) -> MeaningClassifier:
    return MeaningClassifier(language, encoder, table)
