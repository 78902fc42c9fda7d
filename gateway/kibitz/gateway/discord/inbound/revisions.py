"""Applies Discord's edits and deletions to stored messages and memories."""

from collections.abc import Collection, Sequence
from functools import partial

import discord

from kibitz.contracts.v1.rooms_pb2 import ListMessagesRequest, ListRoomsRequest, RoomInfo
from kibitz.contracts.v1.rooms_rpc import RoomClient
from kibitz.contracts.v1.state_pb2 import SubmitRequest, TurnRef
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway.commands import debug
from kibitz.gateway.discord.channels import kibitz_name
from kibitz.gateway.discord.context import BotContext
from kibitz.gateway.discord.errors import with_retries
from kibitz.gateway.discord.inbound.messages import utterance_from
from kibitz.gateway.discord.inbound.references import file_names_of
from kibitz.gateway.discord.storage import cursors
from kibitz.gateway.discord.storage.deliveries import DeliveryStore
from kibitz.gateway.message_edits import edit_message, forget_messages
from kibitz.shared.agents.turns.submission import turn_id_of


class Revisions:
    """After an error, each method is safe to call again."""

    def __init__(self, context: BotContext, store: DeliveryStore) -> None:
        self._context = context
        self._runtime = context.runtime
        self._rooms = context.runtime.client(RoomClient)
        self._store = store

    async def edited(self, message: discord.Message) -> None:
        request = SubmitRequest(message=utterance_from(message, self._context.bot_id))
        if self._context.is_creator(message.author):
            debug.take_flag(request)
        for room in await self._rooms_holding(message.channel.id, [message.id]) if request.message.text else ():
            await edit_message(self._runtime, room.room, request.message, await file_names_of(message))

    async def deleted(self, channel_id: int, message_ids: Collection[int]) -> None:
        """Deleting a message of the bot's forgets its whole reply, and cancels it if it is still being written."""
        turn_ids = set((await self._store.turns_of(message_ids)).values())
        for turn_id in turn_ids:
            await self._runtime.client(StateClient).cancel(TurnRef(id=turn_id))
        for room in await self._rooms_holding(channel_id, message_ids, turn_ids):
            await self._forget(room, [*map(str, message_ids), *turn_ids])

    async def channel_deleted(self, channel_id: int) -> None:
        """Forgets its messages and threads too, for which Discord sends no events."""
        for thread_id in await self._runtime.database.read(partial(cursors.children, parent_ids=[channel_id])):
            await self.channel_deleted(thread_id)
        for room in await self.rooms(channel_id, []):
            request = ListMessagesRequest(room_id=room.id)
            while (page := await self._rooms.list_messages(request)).messages:
                await self._forget(room, [each.message.id for each in page.messages])
                request.after_number = page.read_up_to
        await self._runtime.database.transact(partial(cursors.drop_channel, channel_id=channel_id))

    async def _rooms_holding(
        self, channel_id: int, message_ids: Collection[int], turn_ids: Collection[str] = ()
    ) -> list[RoomInfo]:
        """The rooms that may hold the messages: the channel's, and threads opened on them or on their answers."""
        ids, rooms = [*map(str, message_ids), *turn_ids], await self.rooms(channel_id, [])
        answers = [turn_id_of(SubmitRequest(room=room.room, message={"id": each})) for room in rooms for each in ids]
        openings = [*message_ids, *await self._store.messages_of(answers)]
        return [room for room in await self.rooms(channel_id, openings) if await self._may_hold(room, ids)]

    async def _may_hold(self, room: RoomInfo, ids: Sequence[str]) -> bool:
        """Checked first, since most messages were never stored, and a revision drops the content of every trace."""
        asked = ListMessagesRequest(room_id=room.id, message_ids=ids, with_abandoned=True)
        page = await self._rooms.list_messages(asked)
        return bool(page.messages) or page.read_up_to < page.room.last_number

    async def _forget(self, room: RoomInfo, ids: Sequence[str]) -> None:
        """Retried here: once the messages are deleted, a retry from the start would skip their memories."""
        await with_retries(partial(forget_messages, self._runtime, room.room, ids))

    async def rooms(self, channel_id: int, message_ids: Collection[int]) -> Sequence[RoomInfo]:
        """The channel's, one for each agent, and those of threads opened on the messages, which share their ids."""
        return (
            await self._rooms.list_rooms(ListRoomsRequest(names=map(kibitz_name, [channel_id, *message_ids])))
        ).rooms
