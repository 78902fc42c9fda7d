"""Opens the thread for an answer that nobody asked the bot for, once there is one and staff have not come."""

import logging
from contextlib import suppress
from functools import partial

import discord

from kibitz.contracts.v1.turn_pb2 import Turn
from kibitz.gateway.discord import permissions
from kibitz.gateway.discord.channels import discord_id_of
from kibitz.gateway.discord.context import BotContext
from kibitz.gateway.discord.help_channels import HelpChannel
from kibitz.gateway.discord.outbound.markdown import truncated
from kibitz.gateway.discord.staff import Staff
from kibitz.gateway.discord.storage import cursors
from kibitz.shared.language.markdown import shortened

log = logging.getLogger(__name__)

_LONGEST_NAME = 100
_HAS_A_THREAD = 160004
_LEFT_TO_ITS_SHARD_SECONDS = 3600


class HelpThreads:
    def __init__(self, context: BotContext, staff: Staff) -> None:
        self._context = context
        self._staff = staff

    def is_for_another_process(self, turn: Turn) -> bool:
        """Only the process that runs a server's shard knows its roles."""
        is_recent = self._context.runtime.clock() - turn.created_at < _LEFT_TO_ITS_SHARD_SECONDS
        return bool(turn.options.help_channel) and is_recent and self._channel_of(turn) is None

    async def open(self, turn: Turn, thread_id: int) -> discord.Thread | None:
        """The thread for the turn's reply, or None if the bot must stay out."""
        channel = self._channel_of(turn)
        if channel is None:
            return None
        if missing := permissions.missing_to_help(channel):
            log.error("The bot cannot answer in #%s. %s", channel.name, permissions.advice(missing, channel.id))
            return None
        if await self._staff.has_joined(channel, thread_id, discord_id_of(turn.message.user) or 0):
            log.info("The reply of turn %s is withheld, for staff have joined", turn.id)
            return None
        if thread := await self._found_or_opened(turn, channel, thread_id):
            # Past its opening, the cursor says that the thread exists, so its deletion is looked for after an absence.
            advance = partial(
                cursors.advance_channel, channel_id=thread.id, message_id=thread.id + 1, parent_id=channel.id
            )
            await self._context.runtime.database.transact(advance)
        return thread

    async def _found_or_opened(self, turn: Turn, channel: HelpChannel, thread_id: int) -> discord.Thread | None:
        thread = await self._existing(channel, thread_id)
        if thread or not isinstance(channel, discord.TextChannel) or turn.message.id != str(thread_id):
            return thread
        name = truncated(shortened(turn.message.text, _LONGEST_NAME - 1), _LONGEST_NAME)
        try:
            return await channel.create_thread(name=name, message=discord.Object(thread_id))
        except discord.HTTPException as error:
            if error.code != _HAS_A_THREAD:
                raise
            return await self._existing(channel, thread_id)

    def _channel_of(self, turn: Turn) -> HelpChannel | None:
        channel = self._context.client.get_channel(discord_id_of(turn.options.help_channel) or 0)
        return channel if isinstance(channel, HelpChannel) else None

    async def _existing(self, channel: HelpChannel, thread_id: int) -> discord.Thread | None:
        with suppress(discord.NotFound):
            found = channel.get_thread(thread_id) or await channel.guild.fetch_channel(thread_id)
            return found if isinstance(found, discord.Thread) else None
        return None
