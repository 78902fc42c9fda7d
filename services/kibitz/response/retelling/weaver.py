"""Weaves a model's sentences into the composed reply. Whatever the model writes, every passage is said, in order."""

from collections import Counter
from collections.abc import Sequence

from kibitz.response.checking.catalog_words import CatalogWords
from kibitz.response.checking.checker import Checker
from kibitz.response.checking.sentence import Sentence, SentenceParser
from kibitz.response.passages import PARAGRAPH_BREAK, Addendum, Brief, Passage
from kibitz.response.retelling.splitter import SentenceSplitter
from kibitz.shared import markdown
from kibitz.shared.language import words

_MOST_SENTENCES = 4
_MOST_DROPPED_IN_A_ROW = 6


def briefs_of(passages: Sequence[Passage]) -> dict[int, Brief]:
    """By position. Items that share a name stay composed, for a sentence could not be tied to one of them."""
    briefs = {index: passage.brief for index, passage in enumerate(passages) if passage.brief}
    uses = Counter(tuple(words(brief.name)) for brief in briefs.values())
    return {index: brief for index, brief in briefs.items() if uses[tuple(words(brief.name))] == 1}


class Weaver:
    """Each method gives the text that may be shown next."""

    def __init__(self, passages: Sequence[Passage], catalog: CatalogWords, background: str) -> None:
        self.kept = 0
        self._passages = passages
        self._briefs = briefs_of(passages)
        self._checkers = {index: Checker(brief, catalog, background) for index, brief in self._briefs.items()}
        self._places = {brief.name: index for index, brief in self._briefs.items()}
        names = [passage.brief.name for passage in passages if passage.brief and passage.brief.name]
        self._splitter = SentenceSplitter(names)
        self._parser = SentenceParser(names)
        self._position = 0
        self._said: list[str] = []
        """The model's sentences in the passage at that position."""
        self._subject = self._only_subject()
        """The passage that "it" refers to."""
        self._dropped_in_a_row = 0

    @property
    def has_heard_enough(self) -> bool:
        is_full = self._position == max(self._briefs) and len(self._said) == _MOST_SENTENCES
        return is_full or self._dropped_in_a_row >= _MOST_DROPPED_IN_A_ROW

    def start(self) -> str:
        return self._advance(min(self._briefs))

    def feed(self, chunk: str) -> str:
        return "".join(map(self._hear, self._splitter.feed(chunk)))

    def finish(self, *, whole: bool) -> str:
        """The last words of a reply that was cut short are not a sentence."""
        last = "".join(map(self._hear, self._splitter.flush())) if whole else ""
        return last + self._advance(len(self._passages))

    def _only_subject(self) -> int | None:
        return min(self._briefs) if len(self._briefs) == 1 else None

    def _hear(self, text: str) -> str:
        if self.has_heard_enough:
            return ""
        sentence = self._parser.parse(text)
        if sentence.names:
            self._subject = self._places.get(min(sentence.names)) if len(sentence.names) == 1 else None
        if sentence.is_heading:
            return ""
        subject = self._subject
        approved = None if subject is None else self._approve(sentence, subject)
        if subject is None or approved is None:
            self._dropped_in_a_row += 1
            # The sentence may have brought up something else, which the next "it" would mean.
            self._subject = self._places.get("")
            return ""

        self._dropped_in_a_row = 0
        self.kept += 1
        shown = self._advance(subject) + (" " if self._said else self._opening(sentence)) + approved
        self._said.append(approved)
        return shown

    def _approve(self, sentence: Sentence, subject: int) -> str | None:
        said = self._said if subject == self._position else []
        # The composed closing asks the reply's one question.
        is_stray_question = not sentence.names and sentence.prose.endswith("?")
        if subject < self._position or len(said) == _MOST_SENTENCES or is_stray_question:
            return None
        approved = self._checkers[subject].approve(sentence, bold=not said)
        if not approved or any(words(approved) == words(earlier) for earlier in said):
            return None
        approved = approved.rstrip(",;: ")
        needs_stop = approved.rstrip(f"{markdown.CLOSE_QUOTE}*)")[-1:].isalnum()
        return f"{approved}." if needs_stop else approved

    def _opening(self, sentence: Sentence) -> str:
        name = self._briefs[self._position].name
        return self._paragraph_break() + (f"{markdown.bold(name)} – " if name and not sentence.names else "")

    def _paragraph_break(self) -> str:
        return PARAGRAPH_BREAK if self._position else ""

    def _advance(self, target: int) -> str:
        shown = ""
        while self._position < target:
            if self._said:
                said = " ".join(self._said)
                missing = (each.sentence for each in self._briefs[self._position].addenda if not _covers(said, each))
                shown += "".join(f" {sentence}" for sentence in dict.fromkeys(missing))
            else:
                shown += self._paragraph_break() + self._passages[self._position].text
            self._position += 1
            self._said = []
        return shown


def _covers(said: str, addendum: Addendum) -> bool:
    if addendum.cue is None:
        return False
    cue_words = set(words(addendum.cue))
    return cue_words <= set(words(said)) if cue_words else addendum.cue in said
