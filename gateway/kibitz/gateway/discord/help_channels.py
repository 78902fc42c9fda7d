"""Which channels and forums the owner has named for questions, and who counts as staff."""

import re
from collections.abc import Collection

import discord

from kibitz.gateway.discord.channels import Person
from kibitz.gateway.discord.settings import DiscordSettings

HelpChannel = discord.TextChannel | discord.ForumChannel


def help_channel_of(settings: DiscordSettings, channel: object) -> HelpChannel | None:
    """The help channel or forum that it is, or that it is a public thread of."""
    if isinstance(channel, discord.Thread) and not channel.is_private():
        channel = channel.parent
    return channel if isinstance(channel, HelpChannel) and is_among(settings.help_channels, channel) else None


def is_staff(settings: DiscordSettings, person: Person, channel: discord.abc.GuildChannel | discord.Thread) -> bool:
    """Give it a member: the author of a message from history has no roles until `AccessPolicy.as_member`."""
    if not isinstance(person, discord.Member) or person.bot:
        return False
    if settings.staff:
        return person.id in settings.staff or any(is_among(settings.staff, role) for role in person.roles)
    if isinstance(channel, discord.Thread) and channel.parent is None:  # Its permissions are its channel's.
        return False
    granted = channel.permissions_for(person)
    return granted.manage_messages or granted.manage_threads


def is_among(named: Collection[int | str], found: HelpChannel | discord.Role | discord.ForumTag) -> bool:
    return found.id in named or _bare(found.name) in {_bare(each) for each in named if isinstance(each, str)}


def _bare(name: str) -> str:
    """Servers decorate their names, as in "❓┃get-help", and owners type them without."""
    return " ".join(re.findall(r"[^\W_]+", name.casefold())) or name
