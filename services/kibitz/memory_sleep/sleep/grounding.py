"""Checks what the model claims against what was said. The model's word alone makes no memory."""

import re
from collections.abc import Sequence
from dataclasses import replace

from kibitz.memory_sleep.sleep.reader import Claim, Feeling
from kibitz.memory_sleep.store.entries import Entry, Source
from kibitz.memory_sleep.store.shelves import MEMORY, SENTIMENT
from kibitz.memory_sleep.vocabulary import Vocabulary
from kibitz.shared.language import fold, sentences
from kibitz.shared.markdown import one_line
from kibitz.shared.turns.submission import storable

_LONGEST_MEMORY, _LONGEST_TOPIC = 300, 60
_SUPPORTED_SHARE = 0.7
# Numbers, and capitalised words after the first.
_PARTICULAR = re.compile(r"\b\d+\b|(?<=\s)[A-ZÀ-Þ][^\W_]+")


def entries_for(claim: Claim, messages: Sequence[Entry], vocabulary: Vocabulary) -> list[Entry]:
    """The memory, and the sentiment if one shows. None if the messages do not bear the claim out."""
    text, topic = storable(one_line(claim.text)), storable(one_line(claim.topic))[:_LONGEST_TOPIC]
    said = "\n".join([messages[0].speaker_name, *(each.text for each in messages)])
    if len(text) > _LONGEST_MEMORY or not is_supported(text, said, vocabulary):
        return []
    message, clause = _best_support(text, messages, vocabulary)
    if not clause or _polarity(text, vocabulary) != _polarity(clause, vocabulary):
        return []
    personal = not message.from_tool and (claim.about == "speaker" or vocabulary.is_about_oneself(clause))
    if personal and not message.personal:
        return []
    memory = Entry(
        message.place,
        MEMORY,
        message.user_id,
        message.speaker_name,
        text,
        message.said_at,
        _sources(text, message, messages, vocabulary),
        personal=personal,
        topic=topic,
        from_tool=message.from_tool,
    )
    names_topic = bool(topic) and is_supported(topic, text, vocabulary)
    if personal and names_topic and claim.feeling == vocabulary.feeling_in(clause) != "none":
        return [memory, sentiment(memory, topic, claim.feeling, vocabulary)]
    return [memory]


def sentiment(memory: Entry, topic: str, feeling: Feeling, vocabulary: Vocabulary) -> Entry:
    text = vocabulary.sentiment[feeling].format(topic=topic)
    return replace(memory, id=0, kind=SENTIMENT, text=text, topic=topic, preference=None)


def is_supported(claim: str, said: str, vocabulary: Vocabulary) -> bool:
    """The source has most of the claim's words, and all of its names and numbers."""
    claimed, known = vocabulary.content(claim), set(vocabulary.language.stems(said))
    particulars = {vocabulary.language.stem(fold(each)) for each in _PARTICULAR.findall(claim)}
    return bool(claimed) and particulars <= known and len(claimed & known) >= _SUPPORTED_SHARE * len(claimed)


def repeats(new: str, old: str, vocabulary: Vocabulary) -> bool:
    """Whether the words allow that it says the same."""
    particulars = {vocabulary.language.stem(fold(each)) for each in _PARTICULAR.findall(new)}
    same_particulars = particulars <= set(vocabulary.language.stems(old))
    return same_particulars and _polarity(new, vocabulary) == _polarity(old, vocabulary)


def _polarity(text: str, vocabulary: Vocabulary) -> bool:
    """True for a denial or a dislike, so that "can't stand" agrees with "hates"."""
    return vocabulary.is_negated(text) or vocabulary.feeling_in(text) == "dislikes"


def _best_support(claim: str, messages: Sequence[Entry], vocabulary: Vocabulary) -> tuple[Entry, str]:
    """The clause that has most of the claim. A question or a supposition states nothing."""
    claimed = vocabulary.content(claim)
    best, most = (messages[-1], ""), (0, False)
    for message in messages:
        for sentence in sentences(message.text):
            clauses = vocabulary.clauses(sentence)
            stated = [] if vocabulary.supposes(sentence) else clauses[:-1] if sentence.endswith("?") else clauses
            for clause in stated:
                agrees = _polarity(clause, vocabulary) == _polarity(claim, vocabulary)
                support = (len(claimed & vocabulary.content(clause)), agrees)
                if support[0] and support >= most:
                    best, most = (message, clause), support
    return best


def _sources(claim: str, main: Entry, messages: Sequence[Entry], vocabulary: Vocabulary) -> tuple[Source, ...]:
    """Every message that says it too, or gave it a word, so that forgetting reaches them all."""
    claimed = vocabulary.content(claim)
    borrowed = claimed - vocabulary.content(main.text)
    gave = (each for each in messages if claimed <= (own := vocabulary.content(each.text)) or borrowed & own)
    return tuple(dict.fromkeys(source for each in (main, *gave) for source in each.sources))
