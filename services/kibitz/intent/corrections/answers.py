"""Finds the owner's answer to a question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from kibitz.contracts.stored.v1 import command_pb2 as verbs
from kibitz.contracts.stored.v1.dialogue_state_pb2 import DialogueState
from kibitz.contracts.v1.corrections_pb2 import Correction
from kibitz.intent.context import ReadingContext
from kibitz.intent.corrections.meanings import WordMeanings
from kibitz.intent.corrections.paraphrases import Paraphrases
from kibitz.intent.domain.domain import Domain
from kibitz.intent.local.reader import read
from kibitz.shared.agents.turns.commands import CONSTRAINING
from kibitz.shared.language.text import words
from kibitz.shared.models.encoders.encoder import Vectors

_LONGEST_QUESTION = 1_000
_REQUESTING = {*CONSTRAINING, verbs.VERB_NEXT, verbs.VERB_SORT, verbs.VERB_SURVEY}


@dataclass
class Match:
    answer: Correction | None = None
    near: list[str] = field(default_factory=list)
    """With no answer: wordings that may still ask the same, which a model can tell."""
    fallback: Correction | None = None
    """With no answer: that of a question which differs by a detail."""


class AnswerIndex:
    """One revision of an agent's corrections. It blocks while it encodes, and while it is made."""

    def __init__(
        self, corrections: Sequence[Correction], paraphrases: Paraphrases, known: Mapping[str, Vectors]
    ) -> None:
        self.reader = paraphrases.reader
        self.meanings = WordMeanings(corrections, self.reader.lexicon)
        self._paraphrases = paraphrases
        answers = [each for each in corrections if not each.is_meaning]
        self._answers = {self.meanings.rewritten(wording): each for each in answers for wording in each.wordings}
        self._by_words = {tuple(words(wording)): each for wording, each in self._answers.items()}
        self._wordings = list(self._answers)
        new = [each for each in self._wordings if each not in known]
        vectors = {**known, **dict(zip(new, paraphrases.encode(new) if new else (), strict=True))}
        self._vectors = np.array([vectors[each] for each in self._wordings], np.float32)

    def vectors(self) -> dict[str, Vectors]:
        """By wording, for the next revision."""
        return dict(zip(self._wordings, self._vectors, strict=True))

    def match(self, question: str, domain: Domain | None) -> Match:
        if exact := self._by_words.get(tuple(words(question))):
            return Match(exact)
        if not self._wordings or len(question) > _LONGEST_QUESTION or not self.reader.read(question):
            return Match()
        match = Match()
        for each in self._paraphrases.near(
            question, self._paraphrases.encode([question])[0], self._wordings, self._vectors
        ):
            wording = self._wordings[each.position]
            if each.is_same and not (domain and self._is_other_request(question, wording, domain)):
                return Match(self._answers[wording])
            match.near.append(wording)
            if each.is_nested and not each.is_same:
                match.fallback = match.fallback or self._answers[wording]
        return match

    def _is_other_request(self, question: str, wording: str, domain: Domain) -> bool:
        """A request for "waterproof jackets" has the very terms of "are your jackets waterproof?"."""
        if not self._asks_for_items(question, domain):
            return False
        own, other = ([term.stem for term in self.reader.read(each)] for each in (question, wording))
        return own != other or not self._asks_for_items(wording, domain)

    def _asks_for_items(self, text: str, domain: Domain) -> bool:
        """All that it says is what the catalog can be searched for."""
        commands, _ = read(text, ReadingContext.of(DialogueState(), (), domain.items), domain)
        wanted = {term.stem for each in commands for term in self.reader.read(f"{each.key} {each.value}")}
        is_request = bool(commands) and all(each.verb in _REQUESTING for each in commands)
        return is_request and all(term.stem in wanted for term in self.reader.read(text))
