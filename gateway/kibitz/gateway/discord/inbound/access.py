"""Who may talk to the bot, where, and how often."""

from datetime import datetime

from cachetools import LRUCache

from kibitz.gateway.discord.channels import DiscordChannel, Person, role_ids
from kibitz.gateway.discord.context import CACHE_SIZE, BotContext
from kibitz.gateway.discord.inbound.members import Members
from kibitz.gateway.rate_limiter import RateLimiter
from kibitz.shared.platform.errors import ForbiddenError, RateLimitedError


class AccessPolicy:
    def __init__(self, context: BotContext, members: Members) -> None:
        self._context = context
        self._members = members
        self._settings = context.settings
        self._limiter = RateLimiter(self._settings.messages_per_minute, 60)
        self._was_allowed: LRUCache[int, bool] = LRUCache(CACHE_SIZE)

    async def refusal(self, person: Person, channel: DiscordChannel) -> ForbiddenError | None:
        """Being blocked overrides being allowed. Only the limits on channels apply to a creator."""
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
        return await self._members.roles_among(person, self._settings.allowed_users.union(blocked))

    def is_too_fast(self, person: Person, event_id: int, sent_at: datetime) -> bool:
        """Counts a message, a command or a button, once."""
        if self._context.is_creator(person):
            return False
        if event_id not in self._was_allowed:
            # By the minute in which it was sent: catching up reads many minutes at once, and out of order.
            minute = sent_at.timestamp() // 60
            self._was_allowed[event_id] = self._limiter.acquire((person.id, minute), now=minute * 60).allowed
        return not self._was_allowed[event_id]

    def rate_limit_error(self) -> RateLimitedError:
        limit = self._settings.messages_per_minute
        return RateLimitedError(f"The limit is {limit} messages a minute. Wait a little, and send it again.")
