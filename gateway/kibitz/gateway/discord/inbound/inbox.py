"""Queues each channel's messages in order, beginning with those that were sent while the bot was away."""

import asyncio
import logging
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Hashable, KeysView, Sequence
from functools import partial
from typing import Generic, TypeVar

import discord
import sqlalchemy as sa

from kibitz.gateway.discord import permissions
from kibitz.gateway.discord.channels import AnyChannel, ServerChannel, joined_id
from kibitz.gateway.discord.context import BotContext
from kibitz.gateway.discord.errors import Job, with_retries
from kibitz.gateway.discord.storage import cursors
from kibitz.shared.platform.tasks import Tasks

log = logging.getLogger(__name__)

MOST_CAUGHT_UP = 1000
_MOST_WAITING = 1000
_DIRECT_CHATS_CAUGHT_UP = 200
# Ten seconds, as a difference of ids. Across channels, events do not come strictly in the order of their ids.
_ID_MARGIN = 10_000 << 22
_DIRECT = 0
# Discord takes 50 requests a second, and bans an address that is refused too often.
READS_AT_ONCE = 4

Key = TypeVar("Key", bound=Hashable)


class SerialQueues(Generic[Key]):
    """Jobs run in order within one key, and concurrently across keys. Each is retried through an outage."""

    def __init__(self, tasks: Tasks) -> None:
        self._tasks = tasks
        self._jobs: dict[Key, deque[Job]] = {}

    def busy(self) -> KeysView[Key]:
        """The keys with work. A cancelled queue stays among them, since its work was not done."""
        return self._jobs.keys()

    def waiting(self, key: Key) -> int:
        return len(self._jobs.get(key, ()))

    def add(self, key: Key, job: Job) -> None:
        if key not in self._jobs:
            self._jobs[key] = deque()
            self._tasks.spawn(self._work(key))
        self._jobs[key].append(job)

    async def _work(self, key: Key) -> None:
        while jobs := self._jobs[key]:
            await with_retries(jobs.popleft())
        del self._jobs[key]


class Inbox:
    """A server's cursor says where catching up begins. A channel's keeps erased messages from being read again."""

    def __init__(self, context: BotContext, route: Callable[[discord.Message], Awaitable[None]], tasks: Tasks) -> None:
        self._client = context.client
        self._database = context.runtime.database
        self._route = route
        self._queues: SerialQueues[tuple[int, int]] = SerialQueues(tasks)
        # Where catching up has been queued in this session: whole servers, and single channels of the others.
        self._servers_done: set[int] = set()
        self._channels_done: defaultdict[int, set[int]] = defaultdict(set)
        self._overflowing: set[int] = set()
        self._newest: dict[int, int] = {}
        self._reading = asyncio.Semaphore(READS_AT_ONCE)

    def add(self, server_id: int | None, channel_id: int, job: Job) -> None:
        """Queues the job behind the channel's waiting messages."""
        self._queues.add((server_id or _DIRECT, channel_id), job)

    def receive(self, message: discord.Message) -> None:
        channel, server_id = message.channel, message.guild.id if message.guild else _DIRECT
        if server_id not in self._servers_done:
            self._catch_up_once(server_id, channel)
        if self._queues.waiting((server_id, channel.id)) < _MOST_WAITING:
            self.add(server_id, channel.id, partial(self._route, message))
        elif channel.id not in self._overflowing:
            # The rest are not queued, but read from Discord's history later.
            self._overflowing.add(channel.id)
            self.add(server_id, channel.id, partial(self._read_overflow, channel, message.id))
        if server_id != _DIRECT:
            self._newest[server_id] = max(message.id, self._newest.get(server_id, 0))

    def mark_behind(self, is_affected: Callable[[int], bool]) -> None:
        """Notes that events of those servers may have been missed. Direct chats count as server 0."""
        for server_id in filter(is_affected, {*self._servers_done, *self._channels_done}):
            self._servers_done.discard(server_id)
            self._channels_done.pop(server_id, None)

    async def catch_up_on_server(self, server: discord.Guild) -> Sequence[AnyChannel]:
        """Queues what was missed, once a session. Returns the channels whose history the bot may read."""
        channels = [each for each in (*server.channels, *server.threads) if isinstance(each, ServerChannel)]
        positions = await self._database.read(
            partial(_read_positions, server_id=server.id, ids=[each.id for each in channels])
        )
        if server.id in self._servers_done:
            return []
        readable = list(filter(permissions.may_read_history, channels))
        for channel in readable:
            # Discord says which message each had last, so a quiet one costs no request.
            if channel.id in positions and (channel.last_message_id or 0) > positions[channel.id]:
                self._catch_up_once(server.id, channel)
        self._servers_done.add(server.id)
        self._channels_done.pop(server.id, None)
        newest = [self._newest.get(server.id, server.id), *(each.last_message_id or 0 for each in channels)]
        self._newest[server.id] = max(newest)
        await self.save()
        return readable

    async def catch_up_on_direct_chats(self) -> Sequence[AnyChannel]:
        """Only stored ones, since Discord lists none to a bot. Any other is caught up on at its next message."""
        known = await self._database.read(partial(cursors.direct_chats, most=_DIRECT_CHATS_CAUGHT_UP))
        channels = list(map(self._client.get_partial_messageable, known))
        for channel in channels:
            self._catch_up_once(_DIRECT, channel)
        return channels

    async def save(self) -> None:
        """Moves the cursors of the servers that have nothing waiting."""
        idle = self._servers_done - {server_id for server_id, _ in self._queues.busy()}
        if read := {server_id: self._newest.pop(server_id) for server_id in idle & self._newest.keys()}:
            await self._database.transact(partial(cursors.advance_servers, newest=read))

    def _catch_up_once(self, server_id: int, channel: AnyChannel) -> None:
        if channel.id not in self._channels_done[server_id]:
            self._channels_done[server_id].add(channel.id)
            self.add(server_id, channel.id, partial(self._catch_up, server_id, channel))

    async def _read_overflow(self, channel: AnyChannel, first_id: int) -> None:
        self._overflowing.discard(channel.id)
        await self._read(channel, first_id - 1)

    async def _catch_up(self, server_id: int, channel: AnyChannel) -> None:
        positions = await self._database.read(partial(_read_positions, server_id=server_id, ids=[channel.id]))
        if channel.id in positions:
            await self._read(channel, max(positions[channel.id], joined_id(self._client.get_guild(server_id))))

    async def _read(self, channel: AnyChannel, after_id: int) -> None:
        newest_first = channel.history(after=discord.Object(after_id), limit=MOST_CAUGHT_UP, oldest_first=False)
        async with self._reading:
            missed = [message async for message in newest_first]
        if len(missed) == MOST_CAUGHT_UP:
            log.warning("Only the newest %d missed messages of channel %d are read", MOST_CAUGHT_UP, channel.id)
        for message in reversed(missed):
            await with_retries(partial(self._route, message))


def _read_positions(connection: sa.Connection, server_id: int, ids: list[int]) -> dict[int, int]:
    """The id after which each channel is unread. On a server that is new to the bot, old messages are skipped."""
    positions = cursors.of_channels(connection, ids)
    read_up_to = cursors.of_server(connection, server_id)
    return {each: max(positions.get(each, 0), read_up_to - _ID_MARGIN) for each in ids} if read_up_to else positions
