"""Places a batch of a channel's messages, one after the other."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kibitz.contracts.v1.threads_pb2 import Placement
from kibitz.contracts.v1.turn_pb2 import RoomMessage
from kibitz.intent.threads.lines import BOT, ChannelLine
from kibitz.intent.threads.scorer import Features, link_chances
from kibitz.shared.agents.agent import Agent
from kibitz.shared.models.encoders.encoder import Vectors

_SURE = 0.6
_FOLLOW_UP_SECONDS = 5 * 60
# The logs that the scorer learnt from have no long silences. After one, only the subject can continue a conversation.
_SILENCE_SECONDS = 3 * 3600
_SAME_SUBJECT = 0.45

NEW = ""
_MOST_NAMING_LINES = 2
_RELATED = 0.2
_TERMS_OF_A_SUBJECT = 3
# What the odds are multiplied by.
_OWN_CONVERSATION, _BOTH_ON_CATALOG, _OWN_SUBJECT = 5, 3, 3


@dataclass(frozen=True)
class Guess:
    chances: list[tuple[str, float]]
    """Conversations, likeliest first."""

    @property
    def best(self) -> str:
        return self.chances[0][0]

    @property
    def is_unsure(self) -> bool:
        return self.chances[0][1] < _SURE


class ThreadSorter:
    """Takes the sorted messages followed by the fresh ones, and fills in the latter as they are placed."""

    def __init__(self, messages: Sequence[RoomMessage], lines: Sequence[ChannelLine], subjects: Vectors) -> None:
        self.messages = messages
        self._lines = lines
        self._subjects = subjects
        self._features = Features(lines)
        self._positions = {each.message.id: position for position, each in enumerate(messages)}

    def place_while_sure(self, start: int, *, can_ask: bool) -> tuple[list[Placement], Guess | None]:
        """Stops at a message that is worth asking the model about, and gives the guess for it."""
        placements: list[Placement] = []
        for position in range(start, len(self.messages)):
            guess = self._guess(position)
            if can_ask and guess.is_unsure and self.messages[position].addressed:
                return placements, guess
            placements.append(self.place(position, guess.best))
        return placements, None

    def _guess(self, position: int) -> Guess:
        if (answered := self._answered(position)) is not None:
            return Guess([(self.messages[answered].conversation_id, 1)])
        *links, none = link_chances(self._features.of(position))
        chances = {NEW: float(none)}
        line = self._lines[position]
        for earlier, chance in enumerate(links, position - len(links)):
            other = self._lines[earlier]
            is_over = line.sent_at - other.sent_at > _SILENCE_SECONDS and line.vector @ other.vector < _SAME_SUBJECT
            conversation = NEW if is_over else self.messages[earlier].conversation_id
            chances[conversation] = chances.get(conversation, 0) + float(chance)
        window = range(position - len(links), position)
        if not line.mentions and _has_few_mentions(self._lines[window.start : position]):
            placed = [(self.messages[each].conversation_id, self._lines[each]) for each in window]
            chances = _with_priors(chances, line, placed, self._subjects)
        return Guess(sorted(chances.items(), key=lambda each: -each[1]))

    def place(self, position: int, conversation: str) -> Placement:
        stored = self.messages[position]
        stored.conversation_id = conversation or uuid.uuid4().hex
        return Placement(
            number=stored.number, conversation_id=stored.conversation_id, for_bot=self._is_for_bot(position)
        )

    def before(self, position: int, conversation: str) -> list[int]:
        return [earlier for earlier in range(position) if self.messages[earlier].conversation_id == conversation]

    def _answered(self, position: int) -> int | None:
        answered = self._positions.get(self.messages[position].message.reply_to)
        return answered if answered is not None and answered < position else None

    def _is_for_bot(self, position: int) -> bool:
        """It replies to the bot, or comes soon after the sender's own exchange with it, and names nobody else."""
        line = self._lines[position]
        if line.mentions:
            return line.mentions == {BOT}
        earlier = self.before(position, self.messages[position].conversation_id)
        if not earlier or line.sent_at - self._lines[earlier[-1]].sent_at > _FOLLOW_UP_SECONDS:
            return False
        last = self.messages[earlier[-1]]
        return last.message.user == line.speaker and (last.addressed or self._lines[earlier[-1]].speaker == BOT)


def catalog_subjects(agent: Agent) -> list[str]:
    """A text for each constraint key. They link "I'm vegan" to "under $20", which are not otherwise similar."""
    catalog = agent.catalog
    return [f"{catalog.domain}, {each.key}: {each.description}" for each in catalog.constraints] if catalog else []


def _has_few_mentions(lines: Sequence[ChannelLine]) -> bool:
    return sum(bool(line.mentions) for line in lines if line.speaker != BOT) <= _MOST_NAMING_LINES


def _with_priors(
    chances: Mapping[str, float], line: ChannelLine, earlier: Sequence[tuple[str, ChannelLine]], subjects: Vectors
) -> dict[str, float]:
    """For channels with few mentions, where the scorer tends to merge conversations.

    Favours the speaker's own conversation, one on the catalog for a request, and a new one for a newcomer.
    """
    talks: dict[str, list[ChannelLine]] = {}
    for conversation, other in earlier:
        talks.setdefault(conversation, []).append(other)
    own = next((conversation for conversation, other in reversed(earlier) if other.speaker == line.speaker), None)
    on_catalog = {conversation for conversation, lines in talks.items() if _is_about(subjects, lines)}
    alike = on_catalog if _is_about(subjects, [line]) else talks.keys() - on_catalog

    odds = {conversation: chance for conversation, chance in chances.items() if conversation != NEW}
    continuing = sum(odds.values())
    if not continuing:
        return dict(chances)
    for conversation in odds.keys() & alike & on_catalog:
        odds[conversation] *= _BOTH_ON_CATALOG
    if own in odds and any(other.speaker != line.speaker for other in talks[own]):
        odds[own] *= _OWN_CONVERSATION
    scale = continuing / sum(odds.values())

    is_related = any(line.vector @ other.vector >= _RELATED for each in alike for other in talks[each])
    opens = own is None and len(line.terms) >= _TERMS_OF_A_SUBJECT and not (is_related or alike & on_catalog)
    new = chances[NEW] * (_OWN_SUBJECT if opens else 1)
    weighed = {NEW: new} | {conversation: scale * value for conversation, value in odds.items()}
    return {conversation: value / (new + continuing) for conversation, value in weighed.items()}


def _is_about(subjects: Vectors, lines: Sequence[ChannelLine]) -> bool:
    return len(subjects) > 0 and bool(np.mean([(subjects @ line.vector).max() for line in lines]) >= _RELATED)
