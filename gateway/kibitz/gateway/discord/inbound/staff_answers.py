"""Counts a hand-off as answered when staff answer in Discord itself. Their words are not stored for that."""

from contextlib import suppress
from datetime import UTC, datetime

import discord

from kibitz.contracts.v1.handoff_pb2 import Handoff, ListRepliesRequest, StaffAnswer
from kibitz.contracts.v1.handoff_rpc import HandoffClient
from kibitz.gateway.commands.registry import command_in
from kibitz.gateway.discord.channels import DiscordChannel, ServerChannel, discord_id_of, kibitz_name
from kibitz.gateway.discord.context import BotContext
from kibitz.gateway.discord.help_channels import is_staff
from kibitz.gateway.discord.inbound.addressee import is_mentioned
from kibitz.gateway.discord.inbound.messages import SAID, quoted_in
from kibitz.gateway.discord.staff import MOST_READ, Staff
from kibitz.shared.platform.errors import NotFoundError

_PAST_ALL_REPLIES = 2**62


class StaffAnswers:
    def __init__(self, context: BotContext, staff: Staff) -> None:
        self._context = context
        self._staff = staff
        self._handoffs = context.runtime.client(HandoffClient)

    async def note(self, message: discord.Message, channel: DiscordChannel) -> bool:
        """Whether the message answers an open hand-off."""
        if not self._may_answer(message):
            return False
        with suppress(NotFoundError):
            room = await self._context.room(channel, message.author)
            listed = await self._handoffs.list_replies(ListRepliesRequest(room=room, after_number=_PAST_ALL_REPLIES))
            answered = [each for each in listed.open if await self._answers(message, each)]
            for each in answered:
                await self._handoffs.note_answer(StaffAnswer(id=each.id, sent_at=message.created_at.timestamp()))
            return bool(answered)
        return False

    async def were_missed(self, handoff: Handoff) -> bool:
        """Whether staff answered the person's last message while the bot was away, so that it timed out wrongly."""
        if handoff.room.owner:
            return False
        client, channel_id = self._context.client, discord_id_of(handoff.room.name) or 0
        since = discord.Object(discord.utils.time_snowflake(datetime.fromtimestamp(handoff.last.message.sent_at, UTC)))
        with suppress(discord.Forbidden, discord.NotFound):
            channel = client.get_channel(channel_id) or await client.fetch_channel(channel_id)
            if isinstance(channel, ServerChannel):
                async for message in channel.history(after=since, limit=MOST_READ):
                    if self._may_answer(message) and await self._answers(message, handoff):
                        return True
        return False

    def _may_answer(self, message: discord.Message) -> bool:
        """What can be told with no request, which rules out nearly every message."""
        channel, author = message.channel, message.author
        if not isinstance(channel, ServerChannel) or author.bot or message.type not in SAID:
            return False
        is_to_someone = isinstance(channel, discord.Thread) or message.mentions or quoted_in(message)
        if not is_to_someone or is_mentioned(message, self._context.bot_id) or command_in(message.content):
            return False
        return isinstance(author, discord.User) or is_staff(self._context.settings, author, channel)

    async def _answers(self, message: discord.Message, handoff: Handoff) -> bool:
        """In a thread, anything of staff's. In a channel, a reply to the person or the hand-off, or their mention."""
        asker, quoted, channel = handoff.request.user, quoted_in(message), message.channel
        if kibitz_name(message.author.id) == asker or message.created_at.timestamp() < handoff.request.sent_at:
            return False
        named = {kibitz_name(each.id) for each in (*message.mentions, *([quoted.author] if quoted else []))}
        is_to_them = isinstance(channel, discord.Thread) or asker in named
        if not (is_to_them or (quoted and await self._context.store.turn_of(quoted.id, or_handoff=True) == handoff.id)):
            return False
        return isinstance(channel, ServerChannel) and await self._staff.includes(message.author, channel)
