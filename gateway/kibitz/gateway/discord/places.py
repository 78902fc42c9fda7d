"""Discord's people and channels, as Kibitz names them. Every channel, thread and direct chat is a room of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import discord

from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.gateway.commands.creators import is_creator
from kibitz.gateway.discord.settings import DEFAULT, DIRECT_MESSAGES, DiscordSettings
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.agents.turns.submission import channel_room, private_room
from kibitz.shared.platform.errors import NotFoundError

_PREFIX = "discord:"

Person = discord.User | discord.Member
ServerChannel = discord.TextChannel | discord.VoiceChannel | discord.StageChannel | discord.Thread
Channel = ServerChannel | discord.DMChannel | discord.GroupChannel | discord.PartialMessageable


def name_of(discord_id: int) -> str:
    return f"{_PREFIX}{discord_id}"


def id_in(name: str) -> int | None:
    number = name.removeprefix(_PREFIX)
    return int(number) if name.startswith(_PREFIX) and number.isdecimal() else None


def role_ids(person: Person) -> list[int]:
    """Never their names: whoever runs any server that has the bot can give a role any name."""
    return [role.id for role in person.roles] if isinstance(person, discord.Member) else []


def joined_id(server: discord.Guild | None) -> int:
    """When the bot was last invited, as a message id. What is older was not said in its presence."""
    joined_at = server.me.joined_at if server and server.me else None
    return discord.utils.time_snowflake(joined_at) if joined_at else 0


@dataclass(frozen=True)
class Place:
    id: int
    above: tuple[int, ...] = ()
    """A thread's channel, the category, and last the server. Empty for a direct chat."""
    is_thread: bool = False

    @classmethod
    def of(cls, channel: Channel | discord.abc.GuildChannel) -> Self:
        if isinstance(channel, discord.Thread):
            above = [channel.parent_id, channel.parent.category_id if channel.parent else None, channel.guild.id]
        elif isinstance(channel, discord.abc.GuildChannel):
            above = [channel.category_id, channel.guild.id]
        else:
            above = [channel.guild_id] if isinstance(channel, discord.PartialMessageable) else []
        return cls(channel.id, tuple(filter(None, above)), isinstance(channel, discord.Thread))

    @classmethod
    def of_interaction(cls, interaction: discord.Interaction) -> Self:
        if interaction.guild_id and interaction.channel:
            return cls.of(interaction.channel)
        return cls(interaction.channel_id or 0, (interaction.guild_id,) if interaction.guild_id else ())

    @property
    def is_direct(self) -> bool:
        return not self.above

    @property
    def parent_id(self) -> int:
        """What takes it along when it is deleted, which a category does not."""
        return self.above[0 if self.is_thread else -1]

    @property
    def ids(self) -> tuple[int, ...]:
        """The narrowest first."""
        return self.id, *self.above


@dataclass(frozen=True)
class Setup:
    """What every part of the bot works with."""

    runtime: Runtime
    settings: DiscordSettings
    agent_names: Sequence[str]
    client: discord.Client

    def is_creator(self, person: Person) -> bool:
        return is_creator(self.runtime.settings, name_of(person.id))

    @property
    def bot_id(self) -> int:
        return self.client.user.id if self.client.user else 0

    def is_me(self, person: Person) -> bool:
        return person.id == self.bot_id

    async def room(self, place: Place, person: Person) -> Room:
        agent = await self._agent(place)
        if place.is_direct:
            return private_room(agent, name_of(person.id), name_of(place.id))
        return channel_room(agent, name_of(place.id))

    async def agents_for(self, place: Place, person: Person) -> Sequence[str]:
        """Those that a command may name. One that is set for certain places is kept to them."""
        if self.is_creator(person):
            return self.agent_names
        elsewhere = set(self.settings.agents.values()).difference(self._agents_set_for(place))
        return [await self._agent(place), *(name for name in await self._served() if name not in elsewhere)]

    async def _agent(self, place: Place) -> str:
        for name in self._agents_set_for(place) or await self._served():
            return name
        raise NotFoundError("There is no agent yet. Whoever runs this bot must start it with a manifest.")

    def _agents_set_for(self, place: Place) -> list[str]:
        keys: Sequence[int | str] = [DIRECT_MESSAGES] if place.is_direct else place.ids
        return [self.settings.agents[key] for key in [*keys, DEFAULT] if key in self.settings.agents]

    async def _served(self) -> Sequence[str]:
        return self.agent_names or [ref.name for ref in await self.runtime.agents.in_service()]
