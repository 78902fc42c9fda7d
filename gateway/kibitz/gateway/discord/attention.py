"""Whether a message is for the bot, judged by Discord's own marks and by the message before it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import Enum, auto
from functools import partial

import discord

from kibitz.contracts.v1.state_pb2 import TurnRef
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway.discord import cursors
from kibitz.gateway.discord.ledger import Ledger
from kibitz.gateway.discord.places import Place, Setup, name_of
from kibitz.gateway.discord.reading import own_role, quoted_in
from kibitz.gateway.discord.recent import Recent
from kibitz.shared.platform.errors import NotFoundError

_FOLLOW_UP = timedelta(minutes=5)
_BOT_MESSAGES_IN_A_ROW = 5


class Stance(Enum):
    ADDRESSED = auto()
    FOLLOW_UP = auto()
    """Straight after its sender's own exchange with the bot. Its subject will decide."""
    NEAR = auto()
    """Soon after the bot spoke, with others in between. Only a channel that is listened to can tell."""
    OTHER = auto()


@dataclass(frozen=True)
class Floor:
    """How things stand in a channel after its newest message."""

    newest_id: int = 0
    partner: str = ""
    """Who was talking with the bot, if nobody has spoken since."""
    own_message_id: int = 0
    """Set when the bot spoke last. Its turn names the partner."""
    exchange_at: datetime | None = None
    bots_answered: int = 0


class Attention:
    def __init__(self, setup: Setup, ledger: Ledger) -> None:
        self._setup = setup
        self._ledger = ledger
        self._floors: Recent[int, Floor] = Recent()

    async def judge(self, message: discord.Message, place: Place) -> Stance:
        floor = self._floors.get(place.id) or await self._floor_before(message, place)
        self._floors[place.id] = floor
        is_called = place.is_direct or self._is_called(message)
        if message.author.bot:
            may_go_on = message.author.id in self._setup.settings.allowed_bots
            answers = is_called and may_go_on and floor.bots_answered < _BOT_MESSAGES_IN_A_ROW
            return Stance.ADDRESSED if answers else Stance.OTHER
        if is_called:
            return Stance.ADDRESSED
        if _names_another(message):
            return Stance.OTHER
        is_soon = floor.exchange_at is not None and message.created_at - floor.exchange_at <= _FOLLOW_UP
        if (is_soon or place.is_thread) and await self._partner(floor) == name_of(message.author.id):
            return Stance.ADDRESSED if place.is_thread else Stance.FOLLOW_UP
        return Stance.NEAR if is_soon else Stance.OTHER

    def note(self, message: discord.Message, stance: Stance) -> None:
        floor = self._floors.get(message.channel.id, Floor())
        if message.id > floor.newest_id:
            self._floors[message.channel.id] = self._after(floor, message, stance)

    def _after(self, floor: Floor, message: discord.Message, stance: Stance) -> Floor:
        floor, author = replace(floor, newest_id=message.id), message.author
        if self._setup.is_me(author):
            return replace(floor, own_message_id=message.id, exchange_at=message.created_at)
        bots_answered = floor.bots_answered + (stance is Stance.ADDRESSED) if author.bot else 0
        if stance is Stance.ADDRESSED:
            return Floor(message.id, name_of(author.id), 0, message.created_at, bots_answered)
        if stance is Stance.FOLLOW_UP:
            return floor
        return replace(floor, partner="", own_message_id=0, bots_answered=bots_answered)

    def _is_called(self, message: discord.Message) -> bool:
        """Not by @everyone."""
        quoted = quoted_in(message)
        named = [*message.mentions, *([quoted.author] if quoted else [])]
        return any(map(self._setup.is_me, named)) or own_role(message) in message.role_mentions

    async def _partner(self, floor: Floor) -> str:
        if floor.own_message_id and (turn_id := await self._ledger.turn_of(floor.own_message_id)):
            with suppress(NotFoundError):
                return (await self._setup.runtime.client(StateClient).get_turn(TurnRef(id=turn_id))).message.user
        return floor.partner

    async def _floor_before(self, message: discord.Message, place: Place) -> Floor:
        """For the first message that this process sees in a channel."""
        if place.is_direct:
            return Floor()
        if await self._setup.runtime.database.read(partial(cursors.of_channels, channel_ids=[place.id])):
            with suppress(discord.Forbidden, discord.NotFound):
                async for earlier in message.channel.history(before=message, limit=1):
                    return self._after(Floor(), earlier, Stance.OTHER)
        # A thread has the id of the message that it was opened on, which may be one of the bot's.
        return Floor(own_message_id=place.id if place.is_thread else 0)


def _names_another(message: discord.Message) -> bool:
    quoted = quoted_in(message)
    named = [*message.mentions, *([quoted.author] if quoted else [])]
    return bool(message.mention_everyone or message.role_mentions or any(each != message.author for each in named))
