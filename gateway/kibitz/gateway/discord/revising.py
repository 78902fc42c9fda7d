"""What is edited or deleted in Discord is edited or forgotten here."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial

import discord

from kibitz.contracts.v1.archive_pb2 import ListMessagesRequest, ListRoomsRequest, RoomInfo
from kibitz.contracts.v1.archive_rpc import ArchiveClient
from kibitz.contracts.v1.common_pb2 import ROLE_USER
from kibitz.contracts.v1.state_pb2 import SubmitRequest, TurnRef
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway.commands import debugging
from kibitz.gateway.discord import cursors
from kibitz.gateway.discord.ledger import Ledger
from kibitz.gateway.discord.places import Channel, Setup, name_of
from kibitz.gateway.discord.reading import text_of, utterance_from
from kibitz.gateway.revisions import edit_message, forget_messages

_LATELY = timedelta(days=7)
_COMPARED = 100


class Revising:
    """After an error, each of these is safe to call again."""

    def __init__(self, setup: Setup, ledger: Ledger) -> None:
        self._setup = setup
        self._runtime = setup.runtime
        self._archive = setup.runtime.client(ArchiveClient)
        self._ledger = ledger

    async def edited(self, message: discord.Message) -> None:
        request = SubmitRequest(message=utterance_from(message, self._setup.bot_id))
        if self._setup.is_creator(message.author):
            debugging.take_flag(request)
        for room in await self._rooms(message.channel.id, [message.id]) if request.message.text else ():
            await edit_message(self._runtime, room.room, request.message)

    async def deleted(self, channel_id: int, message_ids: Collection[int]) -> None:
        """One of the bot's own stands for its whole reply, which stops if it is still being written."""
        turn_ids = set((await self._ledger.turns_of(message_ids)).values())
        for turn_id in turn_ids:
            await self._runtime.client(StateClient).cancel(TurnRef(id=turn_id))
        for room in await self._rooms(channel_id, message_ids):
            await forget_messages(self._runtime, room.room, [*map(str, message_ids), *turn_ids])

    async def channel_deleted(self, channel_id: int) -> None:
        """Discord reports no deletion of its messages."""
        for room in await self._rooms(channel_id, []):
            request = ListMessagesRequest(room_id=room.id)
            while (page := await self._archive.list_messages(request)).messages:
                await forget_messages(self._runtime, room.room, [each.message.id for each in page.messages])
                request.after_number = page.read_up_to
        await self._runtime.database.transact(partial(cursors.drop_channel, channel_id=channel_id))

    async def lately_used(self, channels: Sequence[Channel]) -> list[Channel]:
        read = await self._runtime.database.read(
            partial(cursors.of_channels, channel_ids=[each.id for each in channels])
        )
        since = discord.utils.time_snowflake(datetime.fromtimestamp(self._runtime.clock(), UTC) - _LATELY)
        return [channel for channel in channels if read.get(channel.id, 0) > since]

    async def compare(self, channel: Channel) -> None:
        """Finds what was edited or deleted among the newest messages, while the bot was away."""
        stored: dict[int, str] = {}
        # The record first: a message that is stored meanwhile must not be taken for a deleted one.
        for room in await self._rooms(channel.id, []):
            newest = ListMessagesRequest(room_id=room.id, after_number=max(0, room.last_number - _COMPARED))
            said = [each.message for each in (await self._archive.list_messages(newest)).messages]
            stored |= {int(each.id): each.text for each in said if each.role == ROLE_USER and each.id.isdecimal()}
        shown = {message.id: message async for message in channel.history(limit=_COMPARED)} if stored else {}
        if not shown:  # Which is also what Discord gives to a bot that may not read them.
            return
        before_all = min(shown) if len(shown) == _COMPARED else channel.id
        if gone := [message_id for message_id in stored.keys() - shown.keys() if message_id > before_all]:
            await self.deleted(channel.id, gone)
        for message_id in stored.keys() & shown.keys():
            if shown[message_id].edited_at and text_of(shown[message_id], self._setup.bot_id) != stored[message_id]:
                await self.edited(shown[message_id])

    async def _rooms(self, channel_id: int, message_ids: Collection[int]) -> Sequence[RoomInfo]:
        """Of every agent that the channel has had. A thread, which has its id, holds the message it was opened on."""
        return (await self._archive.list_rooms(ListRoomsRequest(names=map(name_of, [channel_id, *message_ids])))).rooms
