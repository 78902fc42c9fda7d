"""A channel's messages, reduced to who speaks to whom, when, and about what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kibitz.contracts.stored.v1.message_pb2 import ROLE_ASSISTANT, ROLE_STAFF, Utterance
from kibitz.shared.language.text import Language, fold
from kibitz.shared.models.encoders.encoder import Vectors

BOT = "\0bot"
"""No person's id can hold a NUL."""
READ_CHARACTERS = 600
_TOKEN = re.compile(r"[^\s,;!?<>()@]+")
_NO_VECTOR = np.empty(0, np.float32)


@dataclass(frozen=True, slots=True)
class ChannelLine:
    speaker: str
    sent_at: float
    mentions: frozenset[str]
    text: str
    """Without the names in it."""
    terms: frozenset[str]
    vector: Vectors


def read_lines(messages: Sequence[Utterance], language: Language) -> list[ChannelLine]:
    """They have no vectors yet. A name counts as a mention only once its bearer has spoken."""
    people: dict[str, str] = {}
    senders: dict[str, str] = {}
    read = []
    for message in messages:
        speaker = BOT if message.role in (ROLE_ASSISTANT, ROLE_STAFF) else message.user
        mentions, text = _without_names(message.text[:READ_CHARACTERS], people)
        mentions |= {message.user if speaker == BOT else senders.get(message.reply_to, speaker)}
        terms = frozenset(language.terms(text))
        read.append(ChannelLine(speaker, message.sent_at, frozenset(mentions - {speaker}), text, terms, _NO_VECTOR))
        senders[message.id] = speaker
        if speaker != BOT:
            people |= {
                name: speaker for name in _names_of(message) if len(name) > 1 and name not in language.stop_words
            }
    return read


def with_vectors(lines: Sequence[ChannelLine], vectors: Vectors) -> list[ChannelLine]:
    return [replace(line, vector=vector) for line, vector in zip(lines, vectors, strict=True)]


def _names_of(message: Utterance) -> set[str]:
    """A chat platform mentions `discord:42` by the 42."""
    return {fold(name) for name in (message.user, message.user.rpartition(":")[2], *message.name.split()[:1])}


def _without_names(text: str, people: dict[str, str]) -> tuple[set[str], str]:
    mentions: set[str] = set()

    def drop_name(token: re.Match[str]) -> str:
        if person := people.get(fold(token[0]).rstrip(":.")):
            mentions.add(person)
            return ""
        return token[0]

    return mentions, _TOKEN.sub(drop_name, text).strip(" ,;@")
