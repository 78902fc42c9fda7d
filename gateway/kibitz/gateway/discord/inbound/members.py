"""Fetches a person's roles where Discord's event lacks them: in a channel's history, and in a direct chat."""

from collections.abc import Collection
from contextlib import suppress

import discord
from cachetools import TTLCache

from kibitz.gateway.discord.channels import Person, role_ids
from kibitz.gateway.discord.context import CACHE_SIZE, BotContext

_KEPT_SECONDS = 60


class Members:
    def __init__(self, context: BotContext) -> None:
        self._context = context
        self._fetched = TTLCache[tuple[int, int], Person](CACHE_SIZE, _KEPT_SECONDS, context.runtime.clock)

    async def as_member(self, server: discord.Guild, person: Person) -> Person:
        """The person with their roles, or unchanged if they are not in the server."""
        if found := self._fetched.get((server.id, person.id)):
            return found
        with suppress(discord.NotFound):
            person = await server.fetch_member(person.id)
        self._fetched[server.id, person.id] = person
        return person

    async def roles_among(self, person: Person, ids: Collection[int]) -> set[int]:
        """Which of these roles the person has. Only servers that have one of them are asked."""
        servers = [server for server in self._context.client.guilds if any(map(server.get_role, ids))]
        held = [role for server in servers for role in role_ids(await self.as_member(server, person))]
        return set(held).intersection(ids)
