"""Fetches a person's roles where Discord's event lacks them: in a channel's history, and in a direct chat."""

from collections.abc import Collection

import discord

from kibitz.gateway.discord.channels import Person, role_ids
from kibitz.gateway.discord.context import BotContext
from kibitz.gateway.discord.recent import Recent

_KEPT_SECONDS = 60


class Members:
    def __init__(self, context: BotContext) -> None:
        self._context = context
        self._fetched: Recent[tuple[int, int], tuple[float, discord.Member | None]] = Recent()

    async def as_member(self, server: discord.Guild, person: Person) -> Person:
        """The person with their roles, or unchanged if they are not in the server."""
        key, now = (server.id, person.id), self._context.runtime.clock()
        if key not in self._fetched or now - self._fetched[key][0] > _KEPT_SECONDS:
            try:
                self._fetched[key] = now, await server.fetch_member(person.id)
            except discord.NotFound:
                self._fetched[key] = now, None
        return self._fetched[key][1] or person

    async def roles_among(self, person: Person, ids: Collection[int]) -> set[int]:
        """Which of these roles the person has. Only servers that have one of them are asked."""
        servers = [server for server in self._context.client.guilds if any(map(server.get_role, ids))]
        held = [role for server in servers for role in role_ids(await self.as_member(server, person))]
        return set(held).intersection(ids)
