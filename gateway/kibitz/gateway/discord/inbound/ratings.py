"""Takes a thumb on one of the bot's messages as a rating of its reply."""

from contextlib import suppress

import discord

from kibitz.contracts.v1.outcomes_pb2 import Rating
from kibitz.contracts.v1.outcomes_rpc import OutcomeClient
from kibitz.gateway.discord.channels import DiscordChannel, Person, kibitz_name
from kibitz.gateway.discord.context import BotContext
from kibitz.gateway.discord.inbound.access import AccessPolicy
from kibitz.gateway.rate_limiter import RateLimiter
from kibitz.shared.platform.errors import InvalidInputError, NotFoundError

_THUMBS = {"👍": 1, "👎": -1}


def _rating_of(emoji: object) -> int:
    """A skin tone follows its thumb."""
    return _THUMBS.get(str(emoji)[:1], 0)


class Ratings:
    def __init__(self, context: BotContext, access: AccessPolicy) -> None:
        self._context = context
        self._client = context.client
        self._access = access
        self._limiter = RateLimiter(context.settings.messages_per_minute, 60)

    def may_count(self, event: discord.RawReactionActionEvent) -> bool:
        """What can be told with no request. Discord names the message's author only when a reaction is added."""
        return bool(_rating_of(event.emoji)) and event.message_author_id in (None, self._context.bot_id)

    async def changed(self, event: discord.RawReactionActionEvent) -> None:
        """Call it for one event of a person at a time. The newest thumb counts."""
        turn_id = await self._context.store.turn_of(event.message_id)
        if not turn_id or not self._limiter.acquire(event.user_id, now=self._context.runtime.clock()).allowed:
            return
        rating = _rating_of(event.emoji) if event.event_type == "REACTION_ADD" else await self._left(event, turn_id)
        if not rating or await self._may_rate(event):
            with suppress(NotFoundError, InvalidInputError):  # It has been erased, has failed, or is unfinished.
                given = Rating(turn_id=turn_id, user=kibitz_name(event.user_id), rating=rating)
                await self._context.runtime.client(OutcomeClient).rate(given)

    async def _left(self, event: discord.RawReactionActionEvent, turn_id: str) -> int:
        """People change their mind by adding the other thumb, and only then taking the first away."""
        channel, left = self._client.get_partial_messageable(event.channel_id), set()
        for message_id in (await self._context.store.parts_of(turn_id)).values():
            with suppress(discord.NotFound, discord.Forbidden):
                thumbs = [
                    each for each in (await channel.fetch_message(message_id)).reactions if _rating_of(each.emoji)
                ]
                for thumb in thumbs:
                    first = [each.id async for each in thumb.users(after=discord.Object(event.user_id - 1), limit=1)]
                    left |= {_rating_of(thumb.emoji)} if event.user_id in first else set()
        return min(left, default=0)

    async def _may_rate(self, event: discord.RawReactionActionEvent) -> bool:
        person: Person = event.member or await self._client.fetch_user(event.user_id)
        channel = DiscordChannel(event.channel_id)
        if server := self._client.get_guild(event.guild_id or 0):
            person = event.member or await self._access.as_member(server, person)
            found = server.get_channel_or_thread(event.channel_id) or await server.fetch_channel(event.channel_id)
            channel = DiscordChannel.of(found)
        return not (person.bot or await self._access.refusal(person, channel))
