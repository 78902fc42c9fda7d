"""Places a batch of a channel's messages, one after the other."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass

from kibitz.contracts.v1.threads_pb2 import Placement
from kibitz.contracts.v1.turn_pb2 import RoomMessage
from kibitz.intent.threads.features import Features
from kibitz.intent.threads.lines import BOT, ChannelLine, Vectors
from kibitz.intent.threads.priors import NEW, has_few_mentions, with_priors
from kibitz.intent.threads.scorer import link_chances

_SURE = 0.6
_FOLLOW_UP_SECONDS = 5 * 60
# The logs that the scorer learnt from have no long silences. After one, only the subject can continue a conversation.
_SILENCE_SECONDS = 3 * 3600
_SAME_SUBJECT = 0.45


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
        if not line.mentions and has_few_mentions(self._lines[window.start : position]):
            placed = [(self.messages[each].conversation_id, self._lines[each]) for each in window]
            chances = with_priors(chances, line, placed, self._subjects)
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
