"""The permissions and the intent that the bot needs, and the advice given when one is missing."""

from collections.abc import Iterable

import discord

_NAMES = {
    "view_channel": "View Channel",
    "send_messages": "Send Messages",
    "send_messages_in_threads": "Send Messages in Threads",
    "create_public_threads": "Create Public Threads",
    "read_message_history": "Read Message History",
    "embed_links": "Embed Links",
    "attach_files": "Attach Files",
}
TO_SPEAK = frozenset({"view_channel", "send_messages", "send_messages_in_threads"})

_PORTAL = "https://discord.com/developers/applications"
BAD_TOKEN = (
    f"Discord refuses DISCORD_TOKEN. At {_PORTAL}, open your application, then Bot, and choose Reset Token. "
    "The client secret and the public key are not the token."
)
NO_CONTENT_INTENT = (
    "The Message Content intent is off, so the bot reads only direct messages and mentions. "
    f"At {_PORTAL}, open your application, then Bot, switch on Message Content Intent, and restart Kibitz."
)


def invite_link(application_id: int) -> str:
    return discord.utils.oauth_url(application_id, permissions=discord.Permissions(**dict.fromkeys(_NAMES, True)))


def missing_in(channel: object) -> frozenset[str]:
    """The permissions that the bot lacks there. None in a direct chat, or in a channel that is not cached."""
    # Without those to speak, Discord reports others as missing that would come back with them.
    return missing_to_speak(channel) or _missing_in(channel)


def missing_to_speak(channel: object) -> frozenset[str]:
    return _missing_in(channel) & TO_SPEAK


def missing_to_help(channel: discord.TextChannel | discord.ForumChannel) -> frozenset[str]:
    """What the bot lacks to answer in threads there. The history shows whether staff have joined."""
    needed = ["view_channel", "send_messages_in_threads", "read_message_history"]
    needed += ["create_public_threads"] if isinstance(channel, discord.TextChannel) else []
    granted = channel.permissions_for(channel.guild.me)
    return frozenset(name for name in (needed if granted.view_channel else needed[:1]) if not getattr(granted, name))


def may_read_history(channel: object) -> bool:
    return _missing_in(channel).isdisjoint({"view_channel", "read_message_history"})


def is_open_to_all(channel: discord.ForumChannel | discord.TextChannel | None) -> bool:
    """Whether every member of the server can read it."""
    if channel is None or channel.is_nsfw():
        return False
    everyone = channel.permissions_for(channel.guild.default_role)
    is_denied = any(False in (each.view_channel, each.read_message_history) for each in channel.overwrites.values())
    return everyone.view_channel and everyone.read_message_history and not is_denied


def _missing_in(channel: object) -> frozenset[str]:
    if not isinstance(channel, discord.abc.GuildChannel | discord.Thread):
        return frozenset()
    is_thread = isinstance(channel, discord.Thread)
    try:
        granted = channel.permissions_for(channel.guild.me)
    except discord.ClientException:
        return frozenset()
    needed = _NAMES.keys() - {"send_messages" if is_thread else "send_messages_in_threads", "create_public_threads"}
    return frozenset(name for name in needed if not getattr(granted, name))


def advice(missing: Iterable[str], channel_id: int) -> str:
    names = ", ".join(name for key, name in _NAMES.items() if key in missing)
    return f"I lack {names} in <#{channel_id}>. An admin can grant that under Edit Channel, Permissions."
