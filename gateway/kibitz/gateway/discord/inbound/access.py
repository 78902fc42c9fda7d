"""Who may talk to the bot, where, and how often."""

from contextlib import suppress

import discord
from cachetools import LRUCache, TTLCache

from kibitz.gateway.discord.channels import DiscordChannel, Person, role_ids
from kibitz.gateway.discord.context import CACHE_SIZE, BotContext
from kibitz.gateway.rate_limiter import RateLimiter
from kibitz.shared.platform.errors import ForbiddenError, RateLimitedError

# A person who is shut out can still see and erase what is stored of them.
_OPEN_TO_ALL = ("memory", "forget", "help")
_ROLES_KEPT_SECONDS = 60


class AccessPolicy:
    def __init__(self, context: BotContext) -> None:
        self._context = context
        self._settings = context.settings
        self._limiter = RateLimiter(self._settings.messages_per_minute, 60)
        self._was_allowed: LRUCache[int, bool] = LRUCache(CACHE_SIZE)
        self._members = TTLCache[tuple[int, int], Person](CACHE_SIZE, _ROLES_KEPT_SECONDS, context.runtime.clock)

    async def refusal(self, person: Person, channel: DiscordChannel, command: str = "") -> ForbiddenError | None:
        """Being blocked overrides being allowed. Only the limits on channels apply to a creator.

        Name the `command` only where the person alone will see its answer.
        """
        if command in _OPEN_TO_ALL:
            return None
        settings = self._settings
        is_listed = not settings.allowed_channels or settings.allowed_channels.intersection(channel.ids)
        if not channel.is_direct and (settings.blocked.intersection(channel.ids) or not is_listed):
            return ForbiddenError("I am not switched on in this channel.")
        if self._context.is_creator(person):
            return None
        if channel.is_direct and not settings.dms:
            return ForbiddenError("I take no direct messages. Mention me in the server.")
        theirs = {person.id, *(await self._roles_anywhere(person) if channel.is_direct else role_ids(person))}
        is_listed = person.bot or not settings.allowed_users or settings.allowed_users.intersection(theirs)
        if settings.blocked.intersection(theirs) or not is_listed:
            return ForbiddenError("Whoever runs this bot has not given you access to it here.")
        return None

    async def _roles_anywhere(self, person: Person) -> set[int]:
        # A server has the id of its @everyone. To block it is not to block its members everywhere.
        blocked = [each for each in self._settings.blocked if not self._context.client.get_guild(each)]
        ids = self._settings.allowed_users.union(blocked)
        servers = [server for server in self._context.client.guilds if any(map(server.get_role, ids))]
        return {role for server in servers for role in role_ids(await self.as_member(server, person)) if role in ids}

    async def as_member(self, server: discord.Guild, person: Person) -> Person:
        """With their roles, which history and direct chats lack. Unchanged if they are not in the server."""
        if found := self._members.get((server.id, person.id)):
            return found
        with suppress(discord.NotFound):
            person = await server.fetch_member(person.id)
        self._members[server.id, person.id] = person
        return person

    def is_too_fast(self, person: Person, event: discord.Message | discord.Interaction) -> bool:
        """Counts a message, a command or a button, once."""
        if self._context.is_creator(person):
            return False
        if event.id not in self._was_allowed:
            # By the minute in which it was sent: catching up reads many minutes at once, and out of order.
            minute = event.created_at.timestamp() // 60
            self._was_allowed[event.id] = self._limiter.acquire((person.id, minute), now=minute * 60).allowed
        return not self._was_allowed[event.id]

    def rate_limit_error(self) -> RateLimitedError:
        limit = self._settings.messages_per_minute
        return RateLimitedError(f"The limit is {limit} messages a minute. Wait a little, and send it again.")
