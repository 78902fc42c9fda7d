"""A memory as a person reads it. The stored text keeps its key, which a search may ask for."""

from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_NOT, STRENGTH_SOFT, Constraint
from kibitz.memory_sleep.store.entries import MemoryEntry
from kibitz.memory_sleep.store.partitions import SENTIMENT
from kibitz.memory_sleep.store.preferences import constraint_of, stored_text
from kibitz.shared.agents.turns.wording import worded
from kibitz.shared.language.loader import LANGUAGES, language_data

_LONGEST_CODE = 2
"""A value such as "M" or "XL" means nothing without its key."""


def sentence(entry: MemoryEntry, language: str) -> str:
    """What a person or a model wrote stays as it is."""
    sentences = language_data(language, "memory.sentences")
    if entry.preference:
        constraint = constraint_of(entry)
        if any(entry.text == stored_text(constraint, each) for each in LANGUAGES):
            return str(sentences[_stance(constraint)].format(topic=_topic(constraint, language)))
    elif entry.kind == SENTIMENT:
        for feeling, template in language_data(language, "memory.sentiment").items():
            if entry.text == template.format(topic=entry.topic):
                return str(sentences[feeling].format(topic=entry.topic))
    return entry.text


def _stance(constraint: Constraint) -> str:
    if constraint.operator == OPERATOR_NOT:
        return "avoids"
    return "prefers" if constraint.strength == STRENGTH_SOFT else "needs"


def _topic(constraint: Constraint, language: str) -> str:
    words = worded(constraint, language)
    return f"{constraint.key} {words}" if len(words) <= _LONGEST_CODE and words.isascii() and words.isalpha() else words
