"""Applies Discord's edits and deletions to stored messages and memories."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

import discord

from kibitz.contracts.stored.v1.message_pb2 import ROLE_USER
from kibitz.contracts.v1.rooms_pb2 import ListMessagesRequest, ListRoomsRequest, RoomInfo
from kibitz.contracts.v1.rooms_rpc import RoomClient
from kibitz.contracts.v1.state_pb2 import SubmitRequest, TurnRef
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway.commands import debug
from kibitz.gateway.discord.channels import AnyChannel, discord_id_of, kibitz_name
from kibitz.gateway.discord.context import BotContext
from kibitz.gateway.discord.errors import with_retries
from kibitz.gateway.discord.inbound.lesson_updates import LessonUpdater
from kibitz.gateway.discord.inbound.messages import opening_of, text_of, utterance_from
from kibitz.gateway.discord.inbound.references import file_names_of
from kibitz.gateway.discord.storage import cursors
from kibitz.gateway.message_edits import edit_message, forget_messages
from kibitz.shared.agents.turns.submission import turn_id_of
from kibitz.shared.platform.errors import NotFoundError

_LOOK_BACK = timedelta(days=7)
_COMPARED = 100


class Revisions:
    """After an error, each method is safe to call again."""

    def __init__(self, context: BotContext, lessons: LessonUpdater) -> None:
        self._lessons = lessons
        self._context = context
        self._runtime = context.runtime
        self._rooms = context.runtime.client(RoomClient)

    async def edited(self, message: discord.Message) -> None:
        request = SubmitRequest(message=utterance_from(message, self._context.bot_id))
        if self._context.is_creator(message.author):
            debug.take_flag(request)
        for room in await self._rooms_holding(message.channel.id, [message.id]) if request.message.text else ():
            await edit_message(self._runtime, room.room, request.message, await file_names_of(message))
        await self._lessons.edited(message)

    async def retitled(self, post: discord.Thread) -> None:
        for room in await self._rooms_of(post.id, []):
            page = await self._rooms.list_messages(ListMessagesRequest(room_id=room.id, message_ids=[str(post.id)]))
            is_stale = page.messages and page.messages[0].message.text.partition("\n")[0] != post.name
            if is_stale and (opening := await opening_of(post)):
                await edit_message(self._runtime, room.room, utterance_from(opening, self._context.bot_id))

    async def deleted(self, channel_id: int, message_ids: Collection[int]) -> None:
        """Deleting a message of the bot's forgets its whole reply, and cancels it if it is still being written."""
        turn_ids = set((await self._context.store.stored_ids_of(message_ids)).values())
        for turn_id in turn_ids:
            with suppress(NotFoundError):  # A message of staff's has no turn.
                await self._runtime.client(StateClient).cancel(TurnRef(id=turn_id))
        for room in await self._rooms_holding(channel_id, message_ids, turn_ids):
            await self._forget(room, [*map(str, message_ids), *turn_ids])
        await self._lessons.deleted(channel_id, message_ids)

    async def channel_deleted(self, channel_id: int) -> None:
        """Forgets its messages and threads too, for which Discord sends no events."""
        for thread_id in await self._runtime.database.read(partial(cursors.children, parent_ids=[channel_id])):
            await self.channel_deleted(thread_id)
        for room in await self._rooms_of(channel_id, []):
            request = ListMessagesRequest(room_id=room.id)
            while (page := await self._rooms.list_messages(request)).messages:
                await self._forget(room, [each.message.id for each in page.messages])
                request.after_number = page.read_up_to
        await self._lessons.channel_deleted(channel_id)
        await self._runtime.database.transact(partial(cursors.drop_channel, channel_id=channel_id))

    async def _rooms_holding(
        self, channel_id: int, message_ids: Collection[int], turn_ids: Collection[str] = ()
    ) -> list[RoomInfo]:
        """The rooms that may hold the messages: the channel's, and threads opened on them or on their answers."""
        ids, rooms = [*map(str, message_ids), *turn_ids], await self._rooms_of(channel_id, [])
        answers = [turn_id_of(SubmitRequest(room=room.room, message={"id": each})) for room in rooms for each in ids]
        openings = [*message_ids, *await self._context.store.messages_of(answers)]
        # Staff's messages are in no list of a room's.
        found = await self._rooms_of(channel_id, openings)
        return [room for room in found if (turn_ids and room in rooms) or await self._may_hold(room, ids)]

    async def _may_hold(self, room: RoomInfo, ids: Sequence[str]) -> bool:
        """Checked first, since most messages were never stored, and a revision drops the content of every trace."""
        asked = ListMessagesRequest(room_id=room.id, message_ids=ids, with_abandoned=True)
        page = await self._rooms.list_messages(asked)
        return bool(page.messages) or page.read_up_to < page.room.last_number

    async def _forget(self, room: RoomInfo, ids: Sequence[str]) -> None:
        """Retried here: once the messages are deleted, a retry from the start would skip their memories."""
        await with_retries(partial(forget_messages, self._runtime, room.room, ids))

    async def _rooms_of(self, channel_id: int, message_ids: Collection[int]) -> Sequence[RoomInfo]:
        """The channel's, one for each agent, and those of threads opened on the messages, which share their ids."""
        request = ListRoomsRequest(names=map(kibitz_name, [channel_id, *message_ids]))
        return (await self._rooms.list_rooms(request)).rooms

    async def compare_messages(self, channels: Sequence[AnyChannel]) -> None:
        """Finds edits and deletions made while the bot was away, of which Discord sends no events."""
        read = await self._runtime.database.read(
            partial(cursors.of_channels, channel_ids=[each.id for each in channels])
        )
        for channel in channels:
            if read.get(channel.id, 0) > self._oldest_id():
                await with_retries(partial(self._compare, channel))

    async def compare_channels(self, server: discord.Guild) -> None:
        """Finds channels and threads that were deleted while the bot was away."""
        channel_ids = await self._runtime.database.read(partial(cursors.children, parent_ids=[server.id]))
        parent_ids = [each.id for each in server.channels]
        thread_ids = await self._runtime.database.read(
            partial(cursors.children, parent_ids=parent_ids, after=self._oldest_id())
        )
        # A question that got no answer has a thread's cursor and no thread. It goes with its message or its channel.
        text_channels = [each.id for each in server.text_channels]
        unopened = await self._runtime.database.read(
            partial(cursors.unopened_threads, parent_ids=text_channels, after=self._oldest_id())
        )
        for channel_id in {*channel_ids, *thread_ids}.difference(unopened):
            if not server.get_channel_or_thread(channel_id) and await self._is_deleted(channel_id):
                await self.channel_deleted(channel_id)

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
        threads = partial(cursors.children, parent_ids=[channel.id], after=self._oldest_id())
        thread_ids = sorted(await self._runtime.database.read(threads))[-_COMPARED:]
        for room in await self._rooms_of(channel.id, thread_ids):
            wanted = ListMessagesRequest(room_id=room.id)
            if (own_id := discord_id_of(room.room.name)) == channel.id:
                wanted.after_number = max(0, room.last_number - _COMPARED)
            else:  # A thread holds the message that it was opened on.
                wanted.message_ids.append(str(own_id))
            said = [each.message for each in (await self._rooms.list_messages(wanted)).messages]
            stored |= {int(each.id): each.text for each in said if each.role == ROLE_USER and each.id.isdecimal()}
        shown = {message.id: message async for message in channel.history(limit=_COMPARED)} if stored else {}
        if not shown:  # Discord also gives an empty history to a bot that may not read it.
            return
        before_all = min(shown) if len(shown) == _COMPARED else channel.id
        if gone := [message_id for message_id in stored.keys() - shown.keys() if message_id > before_all]:
            await self.deleted(channel.id, gone)
        for message_id in stored.keys() & shown.keys():
            # A post's new title does not mark its message as edited.
            may_differ = shown[message_id].edited_at or message_id == channel.id
            if may_differ and text_of(shown[message_id], self._context.bot_id) != stored[message_id]:
                await self.edited(shown[message_id])
