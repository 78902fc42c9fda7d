"""Discord's channels and people, and their names in Kibitz. Each channel, thread and direct chat is one room."""

from dataclasses import dataclass
from typing import Self

import discord

_PREFIX = "discord:"

Person = discord.User | discord.Member
ServerChannel = discord.TextChannel | discord.VoiceChannel | discord.StageChannel | discord.Thread
AnyChannel = ServerChannel | discord.DMChannel | discord.GroupChannel | discord.PartialMessageable


def kibitz_name(discord_id: int) -> str:
    return f"{_PREFIX}{discord_id}"


def discord_id_of(name: str) -> int | None:
    number = name.removeprefix(_PREFIX)
    return int(number) if name.startswith(_PREFIX) and number.isdecimal() else None


def role_ids(person: Person) -> list[int]:
    """Roles count by id, never by name: the admin of any server that has the bot can give a role any name."""
    return [role.id for role in person.roles] if isinstance(person, discord.Member) else []


def joined_id(server: discord.Guild | None) -> int:
    """When the bot last joined the server, as a message id. Older messages are never read."""
    joined_at = server.me.joined_at if server and server.me else None
    return discord.utils.time_snowflake(joined_at) if joined_at else 0


@dataclass(frozen=True)
class DiscordChannel:
    """A channel, thread or direct chat, with the ids of what contains it."""

    id: int
    ancestors: tuple[int, ...] = ()
    """A thread's channel, the category, and last the server. Empty for a direct chat."""
    is_thread: bool = False

    @classmethod
    def of(cls, channel: AnyChannel | discord.abc.GuildChannel) -> Self:
        if isinstance(channel, discord.Thread):
            ancestors = [channel.parent_id, channel.parent.category_id if channel.parent else None, channel.guild.id]
        elif isinstance(channel, discord.abc.GuildChannel):
            ancestors = [channel.category_id, channel.guild.id]
        else:
            ancestors = [channel.guild_id] if isinstance(channel, discord.PartialMessageable) else []
        return cls(channel.id, tuple(filter(None, ancestors)), isinstance(channel, discord.Thread))

    @classmethod
    def of_interaction(cls, interaction: discord.Interaction) -> Self:
        if interaction.guild_id and interaction.channel:
            return cls.of(interaction.channel)
        return cls(interaction.channel_id or 0, (interaction.guild_id,) if interaction.guild_id else ())

    @property
    def is_direct(self) -> bool:
        return not self.ancestors

    @property
    def parent_id(self) -> int:
        """A thread's channel, or a channel's server. Deleting it deletes this one, which is not so for a category."""
        return self.ancestors[0 if self.is_thread else -1]

    @property
    def ids(self) -> tuple[int, ...]:
        """The narrowest first."""
        return self.id, *self.ancestors
