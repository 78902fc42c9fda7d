"""What every part of the bot is given, and which agent answers in a channel."""

from collections.abc import Sequence
from dataclasses import dataclass

import discord

from kibitz.contracts.stored.v1.memory_pb2 import MEMORY_MODE_OFF
from kibitz.contracts.v1.memory_sleep_pb2 import UserMemoryMode
from kibitz.contracts.v1.memory_sleep_rpc import MemorySleepClient
from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.gateway.commands.command import is_creator
from kibitz.gateway.discord.channels import DiscordChannel, Person, kibitz_name
from kibitz.gateway.discord.settings import DEFAULT, DIRECT_MESSAGES, DiscordSettings
from kibitz.gateway.discord.storage.deliveries import DeliveryStore
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.agents.turns.submission import channel_room, private_room
from kibitz.shared.platform.errors import NotFoundError
from kibitz.shared.platform.runtime import CALL_RETRY_SECONDS

CACHE_SIZE = 20_000
"""The most channels, people or messages that one cache holds."""


@dataclass(frozen=True)
class BotContext:
    runtime: Runtime
    settings: DiscordSettings
    agent_names: Sequence[str]
    client: discord.Client
    store: DeliveryStore

    def is_creator(self, person: Person) -> bool:
        return is_creator(self.runtime.settings, kibitz_name(person.id))

    @property
    def bot_id(self) -> int:
        return self.client.user.id if self.client.user else 0

    def is_me(self, person: Person) -> bool:
        return person.id == self.bot_id

    async def has_consent(self, person: Person, retry_seconds: float = CALL_RETRY_SECONDS) -> bool:
        """Whether what they say to others may be kept. It fails while the memory service is away."""
        memory = self.runtime.client(MemorySleepClient, retry_seconds)
        return (await memory.get_mode(UserMemoryMode(user=kibitz_name(person.id)))).mode != MEMORY_MODE_OFF

    async def room(self, channel: DiscordChannel, person: Person) -> Room:
        agent = await self._agent(channel)
        if channel.is_direct:
            return private_room(agent, kibitz_name(person.id), kibitz_name(channel.id))
        return channel_room(agent, kibitz_name(channel.id))

    async def agents_for(self, channel: DiscordChannel, person: Person) -> Sequence[str]:
        """The agents that the person may name in a command. One that is set for other channels is left out."""
        if self.is_creator(person):
            return self.agent_names
        elsewhere = set(self.settings.agents.values()).difference(self._agents_set_for(channel))
        return [await self._agent(channel), *(name for name in await self._served() if name not in elsewhere)]

    async def _agent(self, channel: DiscordChannel) -> str:
        for name in self._agents_set_for(channel) or await self._served():
            return name
        raise NotFoundError("There is no agent yet. Whoever runs this bot must start it with a manifest.")

    def _agents_set_for(self, channel: DiscordChannel) -> list[str]:
        keys: Sequence[int | str] = [DIRECT_MESSAGES] if channel.is_direct else channel.ids
        return [self.settings.agents[key] for key in [*keys, DEFAULT] if key in self.settings.agents]

    async def _served(self) -> Sequence[str]:
        return self.agent_names or [ref.name for ref in await self.runtime.agents.in_service()]
