"""Makes the discord.py client and keeps it connected. It gives up on an error that only the owner can mend."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from typing import Any, Literal

import discord
from discord.gateway import DiscordWebSocket
from discord.http import Route
from yarl import URL

from kibitz.gateway.discord import permissions
from kibitz.gateway.discord.bot import Bot
from kibitz.gateway.discord.channels import ServerChannel
from kibitz.gateway.discord.errors import EXPECTED_ERRORS
from kibitz.gateway.discord.settings import DiscordSettings
from kibitz.shared.agents.directory import unknown_agent
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.errors import InvalidInputError, UnavailableError
from kibitz.shared.platform.tasks import Tasks, cancel

log = logging.getLogger(__name__)

# Discord resets the token of a bot that begins 1,000 sessions in a day, and discord.py reconnects without a pause.
_MOST_DROPS = 10
_DROPS_WITHIN_SECONDS = 900
_FIRST_WAIT_SECONDS = 2
_LONGEST_WAIT_SECONDS = 60
_LONGEST_WAIT_AFTER_DROPS_SECONDS = 1800
_STEADY_SECONDS = 3600
_FATAL_CLOSE_CODES = {
    4004: permissions.BAD_TOKEN,
    4010: "Discord refuses the shard. Check KIBITZ_DISCORD_SHARDS and KIBITZ_DISCORD_SHARD_IDS.",
    4011: "The bot is in too many servers for its shards. Set KIBITZ_DISCORD_SHARDS to one for every 1,000 servers.",
    4012: "Discord no longer speaks this version of its API. Upgrade Kibitz.",
    4013: "Discord no longer knows an intent that the bot asks for. Upgrade Kibitz.",
}


@asynccontextmanager
async def discord_gateway(runtime: Runtime, agent_names: Sequence[str], *, alone: bool = False) -> AsyncIterator[None]:
    """Connects in the background. A fatal error is logged and, if this is all that the process runs, ends it."""
    settings = DiscordSettings.read()
    if settings.token is None:
        raise InvalidInputError("The Discord gateway needs DISCORD_TOKEN. docs/discord.md says where to get one.")
    token, connection = settings.token.get_secret_value(), DiscordConnection(runtime, settings, agent_names)
    fatal: list[InvalidInputError] = []

    async def run() -> None:
        try:
            await connection.run_forever(token)
        except InvalidInputError as error:
            log.error("The Discord bot is off. %s", error)
            if alone:
                fatal.append(error)
                runtime.stop()

    with using_urls_of(settings):
        async with Tasks() as tasks:
            tasks.spawn(run(), runtime.context())
            try:
                yield
            finally:
                await connection.drain()
    if fatal:
        raise fatal[0]


class DiscordConnection:
    def __init__(self, runtime: Runtime, settings: DiscordSettings, agent_names: Sequence[str]) -> None:
        self._runtime = runtime
        self._settings = settings
        self._agent_names = agent_names
        self._reads_content = True
        self._bot: Bot | None = None

    async def drain(self) -> None:
        """Call it before `run_forever` is cancelled, which would give the replies under way only a moment."""
        if self._bot:
            await self._bot.drain()

    async def run_forever(self, token: str) -> None:
        wait = _FIRST_WAIT_SECONDS
        while True:
            began_at, longest = time.monotonic(), _LONGEST_WAIT_SECONDS
            try:
                await self._connect(token)
                cause, longest = "It keeps dropping the connection.", _LONGEST_WAIT_AFTER_DROPS_SECONDS
                wait = max(wait, _LONGEST_WAIT_SECONDS)
            except discord.LoginFailure:
                raise InvalidInputError(permissions.BAD_TOKEN) from None
            except discord.PrivilegedIntentsRequired:
                if not self._reads_content:
                    raise InvalidInputError(_FATAL_CLOSE_CODES[4013]) from None
                cause, self._reads_content = permissions.NO_CONTENT_INTENT, False
            except discord.ConnectionClosed as error:
                if error.code in _FATAL_CLOSE_CODES:
                    raise InvalidInputError(_FATAL_CLOSE_CODES[error.code]) from None
                cause = str(error)
            except Exception as error:  # discord.py passes on whatever a failed connection leads to.
                cause = f"Check the network, KIBITZ_DISCORD_API_URL and KIBITZ_DISCORD_GATEWAY_URL. {error!r}"
            wait = _FIRST_WAIT_SECONDS if time.monotonic() - began_at > _STEADY_SECONDS else min(wait, longest)
            log.error("The bot connects to Discord again in %d s. %s", wait, cause)
            await asyncio.sleep(wait)
            wait *= 2

    async def _connect(self, token: str) -> None:
        """Returns if the connection drops too often."""
        client = new_client(self._settings, reads_content=self._reads_content)
        bot = self._bot = Bot(self._runtime, self._settings, self._agent_names, client)
        drops: deque[float] = deque(maxlen=_MOST_DROPS * (len(self._settings.shard_ids) or self._settings.shards))

        @client.event
        async def on_disconnect() -> None:
            drops.append(time.monotonic())
            if len(drops) == drops.maxlen and drops[-1] - drops[0] < _DROPS_WITHIN_SECONDS:
                cancel(connected)

        async with client:
            await client.login(token)
            log.info("Invite the bot to a server: %s", permissions.invite_link(client.application_id or 0))
            connected = asyncio.create_task(client.connect())
            try:
                async with bot, Tasks() as background:
                    background.spawn(bot.register_commands())
                    background.spawn(self._report(client))
                    await asyncio.wait([connected])
            finally:
                cancel(connected)
                await asyncio.wait([connected])
        if not connected.cancelled():
            connected.result()

    async def _report(self, client: discord.Client) -> None:
        await client.wait_until_ready()
        log.info("Connected to Discord as %s, in %d servers", client.user, len(client.guilds))
        if not self._runtime.settings.creators and client.application and not client.application.team:
            log.info("For the creator commands, set KIBITZ_CREATORS=%d", client.application.owner.id)
        for problem in await _setting_problems(self._settings, client, self._runtime):
            log.warning("%s", problem)


async def _setting_problems(settings: DiscordSettings, client: discord.Client, runtime: Runtime) -> list[str]:
    """Warnings for settings that name an unknown channel or agent."""
    unseen = [] if settings.shard_ids else [each for each in settings.listen if not client.get_channel(each)]
    found = [f"KIBITZ_DISCORD_LISTEN names {each}, which is no channel that the bot can see." for each in unseen]
    found += [] if settings.shard_ids else _staff_channel_problems(settings, client)
    try:
        known = [ref.name for ref in await runtime.agents.in_service()]
    except UnavailableError:
        return found
    unknown = sorted(set(settings.agents.values()) - set(known))
    return found + [f"KIBITZ_DISCORD_AGENTS: {unknown_agent(name, known)}" for name in unknown]


def _staff_channel_problems(settings: DiscordSettings, client: discord.Client) -> list[str]:
    if not settings.staff_channel:
        return []
    channel = client.get_channel(settings.staff_channel)
    if not isinstance(channel, ServerChannel):
        return [f"KIBITZ_DISCORD_STAFF_CHANNEL names {settings.staff_channel}, which is no text channel of the bot's."]
    found = [permissions.advice(missing, channel.id)] if (missing := permissions.missing_to_speak(channel)) else []
    role = channel.guild.get_role(settings.staff_ping or 0)
    if settings.staff_ping and not role:
        found.append(f"KIBITZ_DISCORD_STAFF_PING names {settings.staff_ping}, which is no role of that server.")
    elif role and not (role.mentionable or channel.permissions_for(channel.guild.me).mention_everyone):
        found.append(f"The bot may not ping @{role.name}. Grant it Mention All Roles in #{channel.name}.")
    return found


def new_client(settings: DiscordSettings, *, reads_content: bool = True) -> discord.Client:
    """A client that pings nobody, and caches neither messages nor members."""
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    options: dict[str, Any] = {
        "intents": discord.Intents(guilds=True, messages=True, reactions=True, message_content=reads_content),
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
    settings = DiscordSettings.read()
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
