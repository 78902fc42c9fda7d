"""Decides whether a message is for the bot, from its mentions, what it replies to, and the message before it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import Enum, auto
from functools import partial

import discord
from cachetools import LRUCache

from kibitz.contracts.v1.state_pb2 import TurnRef
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway.commands.learn import LEARN
from kibitz.gateway.commands.registry import command_in
from kibitz.gateway.discord.channels import DiscordChannel, Person, kibitz_name
from kibitz.gateway.discord.context import CACHE_SIZE, BotContext
from kibitz.gateway.discord.inbound.messages import own_role, quoted_in
from kibitz.gateway.discord.storage import cursors
from kibitz.shared.platform.errors import NotFoundError

_FOLLOW_UP = timedelta(minutes=5)
_BOT_MESSAGES_IN_A_ROW = 5


class Addressing(Enum):
    ADDRESSED = auto()
    FOLLOW_UP = auto()
    """Straight after its sender's own exchange with the bot. It is answered if it continues that conversation."""
    NEAR = auto()
    """Soon after the bot spoke, with others in between. It is considered only where the bot listens."""
    HELP_QUESTION = auto()
    """Unasked, in a help channel. It is answered in a thread, and only if there is a good answer."""
    OTHER = auto()


@dataclass(frozen=True)
class ChannelActivity:
    """Who has been talking with the bot in a channel, as of its newest message."""

    newest_id: int = 0
    partner: str = ""
    """Who was talking with the bot, if nobody has spoken since."""
    own_message_id: int = 0
    """Set when the bot spoke last. The partner is then the user of that reply's turn."""
    exchange_at: datetime | None = None
    bots_answered: int = 0


class AddresseeDetector:
    def __init__(self, context: BotContext) -> None:
        self._context = context
        self._activity: LRUCache[int, ChannelActivity] = LRUCache(CACHE_SIZE)

    async def classify(self, message: discord.Message, channel: DiscordChannel) -> Addressing:
        activity = self._activity.get(channel.id) or await self._activity_before(message, channel)
        self._activity[channel.id] = activity
        is_called = channel.is_direct or self._is_called(message) or is_teaching(self._context, message)
        if message.author.bot:
            may_go_on = message.author.id in self._context.settings.allowed_bots
            answers = is_called and may_go_on and activity.bots_answered < _BOT_MESSAGES_IN_A_ROW
            return Addressing.ADDRESSED if answers else Addressing.OTHER
        if is_called:
            return Addressing.ADDRESSED
        if is_to_others(message):
            return Addressing.OTHER
        is_soon = activity.exchange_at is not None and message.created_at - activity.exchange_at <= _FOLLOW_UP
        if (is_soon or channel.is_thread) and await self._partner(activity) == kibitz_name(message.author.id):
            return Addressing.ADDRESSED if channel.is_thread else Addressing.FOLLOW_UP
        return Addressing.NEAR if is_soon else Addressing.OTHER

    def update(self, message: discord.Message, addressing: Addressing) -> None:
        activity = self._activity.get(message.channel.id, ChannelActivity())
        if message.id > activity.newest_id:
            self._activity[message.channel.id] = self._after(activity, message, addressing)

    def _after(self, activity: ChannelActivity, message: discord.Message, addressing: Addressing) -> ChannelActivity:
        activity, author = replace(activity, newest_id=message.id), message.author
        if self._context.is_me(author):
            return replace(activity, own_message_id=message.id, exchange_at=message.created_at)
        bots_answered = activity.bots_answered + (addressing is Addressing.ADDRESSED) if author.bot else 0
        if addressing is Addressing.ADDRESSED:
            return ChannelActivity(message.id, kibitz_name(author.id), 0, message.created_at, bots_answered)
        is_in_thread = addressing is Addressing.HELP_QUESTION and isinstance(message.channel, discord.Thread)
        if addressing is Addressing.FOLLOW_UP or is_in_thread:
            return activity
        return replace(activity, partner="", own_message_id=0, bots_answered=bots_answered)

    def _is_called(self, message: discord.Message) -> bool:
        """By a mention or a reply. @everyone does not count."""
        return any(map(self._context.is_me, _named_in(message))) or own_role(message) in message.role_mentions

    async def _partner(self, activity: ChannelActivity) -> str:
        own_id = activity.own_message_id
        if own_id and (turn_id := await self._context.store.turn_of(own_id, or_handoff=True)):
            with suppress(NotFoundError):
                return (await self._context.runtime.client(StateClient).get_turn(TurnRef(id=turn_id))).message.user
        return activity.partner

    async def _activity_before(self, message: discord.Message, channel: DiscordChannel) -> ChannelActivity:
        """Rebuilt from Discord's history, for the first message that this process sees in a channel."""
        if channel.is_direct:
            return ChannelActivity()
        if await self._context.runtime.database.read(partial(cursors.of_channels, channel_ids=[channel.id])):
            with suppress(discord.Forbidden, discord.NotFound):
                async for earlier in message.channel.history(before=message, limit=1):
                    return self._after(ChannelActivity(), earlier, Addressing.OTHER)
        # A thread has the id of the message that it was opened on, which may be one of the bot's.
        return ChannelActivity(own_message_id=channel.id if channel.is_thread else 0)


def is_mentioned(message: discord.Message, bot_id: int) -> bool:
    """In the text itself. Discord also counts the author of a message that is replied to as mentioned."""
    return bot_id in message.raw_mentions or own_role(message) in message.role_mentions


def is_teaching(context: BotContext, message: discord.Message) -> bool:
    """A creator's `/learn` needs no mention, since it is often a reply to someone else."""
    return context.is_creator(message.author) and command_in(message.content) is LEARN


def is_to_others(message: discord.Message) -> bool:
    return bool(message.mention_everyone or message.role_mentions or _named_in(message) - {message.author})


def _named_in(message: discord.Message) -> set[Person]:
    quoted = quoted_in(message)
    return {*message.mentions, *([quoted.author] if quoted else [])}
