"""Every channel's messages in order, beginning with those that were sent while the bot was away."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

import discord
import sqlalchemy as sa

from kibitz.gateway.discord import permissions
from kibitz.gateway.discord.channels import AnyChannel, ServerChannel, joined_id
from kibitz.gateway.discord.context import BotContext
from kibitz.gateway.discord.inbound.queues import Job, SerialQueues, with_retries
from kibitz.gateway.discord.storage import cursors
from kibitz.shared.platform.tasks import Tasks

log = logging.getLogger(__name__)

MOST_CAUGHT_UP = 1000
_MOST_WAITING = 1000
_DIRECT_CHATS_CAUGHT_UP = 200
# Ten seconds, as a difference of ids. Across channels, events do not come strictly in the order of their ids.
_SLACK = 10_000 << 22
_DIRECT = 0
# Discord takes 50 requests a second, and bans an address that is refused too often.
READS_AT_ONCE = 4


class Inbox:
    """A server's cursor says from where to look. A channel's keeps what has been erased from being read again."""

    def __init__(self, context: BotContext, take: Callable[[discord.Message], Awaitable[None]], tasks: Tasks) -> None:
        self._client = context.client
        self._database = context.runtime.database
        self._take = take
        self._queues: SerialQueues[tuple[int, int]] = SerialQueues(tasks)
        # In this session: the servers whose channels all have been seen to, and single channels of the others.
        self._swept: set[int] = set()
        self._seen_to: defaultdict[int, set[int]] = defaultdict(set)
        self._overflowing: set[int] = set()
        self._newest: dict[int, int] = {}
        self._reading = asyncio.Semaphore(READS_AT_ONCE)

    def add(self, server_id: int | None, channel_id: int, job: Job) -> None:
        """After what the channel has waiting."""
        self._queues.add((server_id or _DIRECT, channel_id), job)

    def receive(self, message: discord.Message) -> None:
        channel, server_id = message.channel, message.guild.id if message.guild else _DIRECT
        if server_id not in self._swept:
            self._catch_up_once(server_id, channel)
        if self._queues.waiting((server_id, channel.id)) < _MOST_WAITING:
            self.add(server_id, channel.id, partial(self._take, message))
        elif channel.id not in self._overflowing:
            # Discord keeps the rest, and they are read from there.
            self._overflowing.add(channel.id)
            self.add(server_id, channel.id, partial(self._read_overflow, channel, message.id))
        if server_id != _DIRECT:
            self._newest[server_id] = max(message.id, self._newest.get(server_id, 0))

    def lose_track(self, is_affected: Callable[[int], bool]) -> None:
        """Events of those servers may have been missed. Direct chats count as server 0."""
        for server_id in filter(is_affected, {*self._swept, *self._seen_to}):
            self._swept.discard(server_id)
            self._seen_to.pop(server_id, None)

    async def sweep(self, server: discord.Guild) -> Sequence[AnyChannel]:
        """Once a session. Gives the channels whose history can be read."""
        channels = [each for each in (*server.channels, *server.threads) if isinstance(each, ServerChannel)]
        starts = await self._database.read(partial(_starts, server_id=server.id, ids=[each.id for each in channels]))
        if server.id in self._swept:
            return []
        readable = list(filter(permissions.may_read_history, channels))
        for channel in readable:
            # Discord says which message each had last, so a quiet one costs no request.
            if channel.id in starts and (channel.last_message_id or 0) > starts[channel.id]:
                self._catch_up_once(server.id, channel)
        self._swept.add(server.id)
        self._seen_to.pop(server.id, None)
        newest = [self._newest.get(server.id, server.id), *(each.last_message_id or 0 for each in channels)]
        self._newest[server.id] = max(newest)
        await self.save()
        return readable

    async def sweep_direct_chats(self) -> Sequence[AnyChannel]:
        """Discord lists none to a bot, so these are the ones on record. Any other is seen to at its next message."""
        known = await self._database.read(partial(cursors.direct_chats, most=_DIRECT_CHATS_CAUGHT_UP))
        channels = list(map(self._client.get_partial_messageable, known))
        for channel in channels:
            self._catch_up_once(_DIRECT, channel)
        return channels

    async def save(self) -> None:
        """Moves the cursors of the servers that have nothing waiting."""
        idle = self._swept - {server_id for server_id, _ in self._queues.busy()}
        if read := {server_id: self._newest.pop(server_id) for server_id in idle & self._newest.keys()}:
            await self._database.transact(partial(cursors.advance_servers, newest=read))

    def _catch_up_once(self, server_id: int, channel: AnyChannel) -> None:
        if channel.id not in self._seen_to[server_id]:
            self._seen_to[server_id].add(channel.id)
            self.add(server_id, channel.id, partial(self._catch_up, server_id, channel))

    async def _read_overflow(self, channel: AnyChannel, first_id: int) -> None:
        self._overflowing.discard(channel.id)
        await self._read(channel, first_id - 1)

    async def _catch_up(self, server_id: int, channel: AnyChannel) -> None:
        starts = await self._database.read(partial(_starts, server_id=server_id, ids=[channel.id]))
        if channel.id in starts:
            await self._read(channel, max(starts[channel.id], joined_id(self._client.get_guild(server_id))))

    async def _read(self, channel: AnyChannel, after_id: int) -> None:
        newest_first = channel.history(after=discord.Object(after_id), limit=MOST_CAUGHT_UP, oldest_first=False)
        async with self._reading:
            missed = [message async for message in newest_first]
        if len(missed) == MOST_CAUGHT_UP:
            log.warning("Only the newest %d missed messages of channel %d are read", MOST_CAUGHT_UP, channel.id)
        for message in reversed(missed):
            await with_retries(partial(self._take, message))


def _starts(connection: sa.Connection, server_id: int, ids: list[int]) -> dict[int, int]:
    """After which message each channel is unread. Of a server that is new to the bot, nothing old is."""
    starts = cursors.of_channels(connection, ids)
    read_up_to = cursors.of_server(connection, server_id)
    return {each: max(starts.get(each, 0), read_up_to - _SLACK) for each in ids} if read_up_to else starts
