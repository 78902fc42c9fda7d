"""Finds edits and deletions made while the bot was away, by comparing stored messages with Discord's history."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

import discord

from kibitz.contracts.stored.v1.message_pb2 import ROLE_USER
from kibitz.contracts.v1.rooms_pb2 import ListMessagesRequest
from kibitz.contracts.v1.rooms_rpc import RoomClient
from kibitz.gateway.discord.channels import AnyChannel
from kibitz.gateway.discord.context import BotContext
from kibitz.gateway.discord.errors import with_retries
from kibitz.gateway.discord.inbound.messages import text_of
from kibitz.gateway.discord.inbound.revisions import Revisions
from kibitz.gateway.discord.storage import cursors

_LOOK_BACK = timedelta(days=7)
_COMPARED = 100


class MissedRevisions:
    def __init__(self, context: BotContext, revisions: Revisions) -> None:
        self._context = context
        self._read = context.runtime.database.read
        self._rooms = context.runtime.client(RoomClient)
        self._revisions = revisions

    async def compare_messages(self, channels: Sequence[AnyChannel]) -> None:
        read = await self._read(partial(cursors.of_channels, channel_ids=[each.id for each in channels]))
        for channel in channels:
            if read.get(channel.id, 0) > self._oldest_id():
                await with_retries(partial(self._compare, channel))

    async def compare_channels(self, server: discord.Guild) -> None:
        channel_ids = await self._read(partial(cursors.children, parent_ids=[server.id]))
        parent_ids = [each.id for each in server.channels]
        thread_ids = await self._read(partial(cursors.children, parent_ids=parent_ids, after=self._oldest_id()))
        for channel_id in [*channel_ids, *thread_ids]:
            if not server.get_channel_or_thread(channel_id) and await self._is_deleted(channel_id):
                await self._revisions.channel_deleted(channel_id)

    def _oldest_id(self) -> int:
        return discord.utils.time_snowflake(datetime.fromtimestamp(self._context.runtime.clock(), UTC) - _LOOK_BACK)

    async def _is_deleted(self, channel_id: int) -> bool:
        """Discord is asked, since a channel that is not listed may only be archived, or hidden from the bot."""
        try:
            with suppress(discord.Forbidden):
                await self._context.client.fetch_channel(channel_id)
        except discord.NotFound:
            return True
        return False

    async def _compare(self, channel: AnyChannel) -> None:
        stored: dict[int, str] = {}
        # Stored messages are read first: a message that is stored meanwhile must not be taken for a deleted one.
        for room in await self._revisions.rooms(channel.id, []):
            newest = ListMessagesRequest(room_id=room.id, after_number=max(0, room.last_number - _COMPARED))
            said = [each.message for each in (await self._rooms.list_messages(newest)).messages]
            stored |= {int(each.id): each.text for each in said if each.role == ROLE_USER and each.id.isdecimal()}
        shown = {message.id: message async for message in channel.history(limit=_COMPARED)} if stored else {}
        if not shown:  # Discord also gives an empty history to a bot that may not read it.
            return
        before_all = min(shown) if len(shown) == _COMPARED else channel.id
        if gone := [message_id for message_id in stored.keys() - shown.keys() if message_id > before_all]:
            await self._revisions.deleted(channel.id, gone)
        for message_id in stored.keys() & shown.keys():
            if shown[message_id].edited_at and text_of(shown[message_id], self._context.bot_id) != stored[message_id]:
                await self._revisions.edited(shown[message_id])
