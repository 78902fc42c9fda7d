"""What `kibitz doctor` says of Discord. It logs in, and begins no session."""

from typing import Literal

import discord

from kibitz.gateway.discord import permissions
from kibitz.gateway.discord.connection.bot import new_client
from kibitz.gateway.discord.connection.client import using_urls_of
from kibitz.gateway.discord.errors import EXPECTED_ERRORS
from kibitz.gateway.discord.settings import read_discord_settings


async def check_discord() -> tuple[Literal["ok", "off", "error"], str]:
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
