"""Points discord.py at a proxy or a test server."""

from collections.abc import Iterator
from contextlib import contextmanager

from discord.gateway import DiscordWebSocket
from discord.http import Route
from yarl import URL

from kibitz.gateway.discord.settings import DiscordSettings


@contextmanager
def using_urls_of(settings: DiscordSettings) -> Iterator[None]:
    """discord.py has one address of each kind for the whole process."""
    usual = Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY
    if settings.api_url:
        Route.BASE = settings.api_url.rstrip("/")
    if settings.gateway_url:
        DiscordWebSocket.DEFAULT_GATEWAY = URL(settings.gateway_url)
    try:
        yield
    finally:
        Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY = usual
