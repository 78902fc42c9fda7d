"""Makes the discord.py client, and tries its token for `kibitz doctor`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

import discord
from discord.gateway import DiscordWebSocket
from discord.http import Route
from yarl import URL

from kibitz.gateway.discord import permissions
from kibitz.gateway.discord.errors import EXPECTED_ERRORS
from kibitz.gateway.discord.settings import DiscordSettings, read_discord_settings


def new_client(settings: DiscordSettings, *, reads_content: bool = True) -> discord.Client:
    """A client that pings nobody, and caches neither messages nor members."""
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    options: dict[str, Any] = {
        "intents": discord.Intents(guilds=True, messages=True, message_content=reads_content),
        "allowed_mentions": discord.AllowedMentions.none(),
        "max_messages": None,
    }
    if settings.shards == 1:
        return discord.Client(**options)
    shard_ids = sorted(settings.shard_ids or range(settings.shards))
    return discord.AutoShardedClient(shard_count=settings.shards, shard_ids=shard_ids, **options)


@contextmanager
def using_urls_of(settings: DiscordSettings) -> Iterator[None]:
    """Points discord.py at a proxy or a test server. It has no option for this, only two class attributes."""
    usual = Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY
    if settings.api_url:
        Route.BASE = settings.api_url.rstrip("/")
    if settings.gateway_url:
        DiscordWebSocket.DEFAULT_GATEWAY = URL(settings.gateway_url)
    try:
        yield
    finally:
        Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY = usual


async def check_discord() -> tuple[Literal["ok", "off", "error"], str]:
    """Logs in without beginning a session."""
    settings = read_discord_settings()
    if settings.token is None:
        return "off", "Set DISCORD_TOKEN for a Discord bot."
    with using_urls_of(settings):
        async with new_client(settings) as client:
            try:
                await client.login(settings.token.get_secret_value())
            except discord.LoginFailure:
                return "error", permissions.BAD_TOKEN
            except EXPECTED_ERRORS as error:
                return "error", f"Discord does not answer. Check the network and KIBITZ_DISCORD_API_URL. {error}"
            flags = client.application_flags
            if not (flags.gateway_message_content or flags.gateway_message_content_limited):
                return "error", permissions.NO_CONTENT_INTENT
            return "ok", f"The bot is {client.user}. Invite it: {permissions.invite_link(client.application_id or 0)}"
