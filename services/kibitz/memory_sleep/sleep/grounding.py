"""Checks what the model claims against what was said. The model's word alone makes no memory."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kibitz.memory_sleep.analyzer import TextAnalyzer
from kibitz.memory_sleep.sleep.model import Claim
from kibitz.memory_sleep.store.entries import MemoryEntry, MessageKey
from kibitz.memory_sleep.store.partitions import MEMORY, SENTIMENT
from kibitz.shared.language.markdown import clip, one_line
from kibitz.shared.language.reported_speech import own_words
from kibitz.shared.language.text import fold, sentences
from kibitz.shared.platform.storable import storable

_LONGEST_MEMORY, _LONGEST_TOPIC = 300, 60
_SUPPORTED_SHARE = 0.7
# Numbers, and capitalised words after the first.
_PARTICULAR = re.compile(r"\b\d+\b|(?<=\s)[A-ZÀ-Þ][^\W_]+")


def entries_for(claim: Claim, messages: Sequence[MemoryEntry], analyzer: TextAnalyzer) -> list[MemoryEntry]:
    """The memory, and the sentiments that show. None if the messages do not bear the claim out."""
    text, topic = storable(one_line(claim.text)), storable(one_line(claim.topic))[:_LONGEST_TOPIC]
    said = "\n".join([messages[0].speaker_name, *(each.text for each in messages)])
    if len(text) > _LONGEST_MEMORY or "?" in text or not is_supported(text, said, analyzer):
        return []
    message, clause = _best_support(text, messages, analyzer)
    if not clause or _polarity(text, analyzer) != _polarity(clause, analyzer):
        return []
    personal = not message.from_tool and (claim.about == "speaker" or analyzer.is_about_oneself(clause))
    if personal and not message.personal:
        return []
    if analyzer.is_about_oneself(text):
        # A small model copies where it should rephrase, and garbles as it does. The person's own words are better.
        text = clip(next(each for each in sentences(message.text) if clause in each), _LONGEST_MEMORY)
    memory = MemoryEntry(
        message.scope,
        MEMORY,
        message.user_id,
        message.speaker_name,
        text,
        message.said_at,
        _sources(text, message, messages, analyzer),
        personal=personal,
        topic=topic,
        from_tool=message.from_tool,
    )
    return [memory, *(_sentiments(memory, message.text, analyzer) if personal and claim.feeling != "none" else ())]


def _sentiments(memory: MemoryEntry, said: str, analyzer: TextAnalyzer) -> Iterator[MemoryEntry]:
    """A small model joins two feelings in one note, under a vague topic. The person's own clauses tell them apart."""
    for clause in _statements(said, analyzer):
        feeling = analyzer.feeling_in(clause)
        topic = memory.topic if is_supported(memory.topic, clause, analyzer) else analyzer.object_of_feeling(clause)
        if feeling != "none" and analyzer.is_own_feeling(clause) and is_supported(topic, memory.text, analyzer):
            yield sentiment(memory, topic, feeling, analyzer)


def sentiment(memory: MemoryEntry, topic: str, feeling: str, analyzer: TextAnalyzer) -> MemoryEntry:
    text = analyzer.sentiment[feeling].format(topic=topic)
    return replace(memory, id=0, kind=SENTIMENT, text=text, topic=topic, preference=None)


def is_supported(claim: str, said: str, analyzer: TextAnalyzer) -> bool:
    """The source has most of the claim's words, and all of its names and numbers."""
    claimed, known = analyzer.content(claim), set(analyzer.language.stems(said))
    particulars = {analyzer.language.stem(fold(each)) for each in _PARTICULAR.findall(claim)}
    return bool(claimed) and particulars <= known and len(claimed & known) >= _SUPPORTED_SHARE * len(claimed)


def repeats(new: str, old: str, analyzer: TextAnalyzer) -> bool:
    """Whether the new text has the old one's names, numbers and polarity, and so could be a repeat of it."""
    particulars = {analyzer.language.stem(fold(each)) for each in _PARTICULAR.findall(new)}
    same_particulars = particulars <= set(analyzer.language.stems(old))
    claimed = analyzer.content(new)
    one, other = (
        max(analyzer.clauses(text), key=lambda clause: len(claimed & analyzer.content(clause))) for text in (new, old)
    )
    return same_particulars and _polarity(one, analyzer) == _polarity(other, analyzer)


def _polarity(text: str, analyzer: TextAnalyzer) -> bool:
    """True for a denial or a dislike, so that "can't stand" agrees with "hates"."""
    return analyzer.is_negated(text) or analyzer.feeling_in(text) == "dislikes"


def _statements(text: str, analyzer: TextAnalyzer) -> Iterator[str]:
    """The clauses that state something, which a question, a supposition or someone else's speech does not."""
    for sentence in sentences(own_words(text)):
        if not analyzer.supposes(sentence):
            yield from (clause for clause in analyzer.clauses(sentence) if not clause.endswith("?"))


def _best_support(claim: str, messages: Sequence[MemoryEntry], analyzer: TextAnalyzer) -> tuple[MemoryEntry, str]:
    """The clause that has most of the claim, and its message."""
    claimed, polarity = analyzer.content(claim), _polarity(claim, analyzer)
    best, most = (messages[-1], ""), (0, False)
    for message in messages:
        for clause in _statements(message.text, analyzer):
            support = (len(claimed & analyzer.content(clause)), _polarity(clause, analyzer) == polarity)
            if support[0] and support >= most:
                best, most = (message, clause), support
    return best


def _sources(
    claim: str, main: MemoryEntry, messages: Sequence[MemoryEntry], analyzer: TextAnalyzer
) -> tuple[MessageKey, ...]:
    """Every message that says it too, or gave it a word, so that forgetting reaches them all."""
    claimed = analyzer.content(claim)
    borrowed = claimed - analyzer.content(main.text)
    gave = (each for each in messages if claimed <= (own := analyzer.content(each.text)) or borrowed & own)
    return tuple(dict.fromkeys(source for each in (main, *gave) for source in each.sources))
