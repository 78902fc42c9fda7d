"""Whether staff have taken a question on. It is read from Discord each time, so it holds across restarts."""

from contextlib import suppress

import discord

from kibitz.gateway.discord.channels import Person, ServerChannel
from kibitz.gateway.discord.context import BotContext
from kibitz.gateway.discord.help_channels import HelpChannel, is_staff
from kibitz.gateway.discord.inbound.access import AccessPolicy
from kibitz.gateway.discord.inbound.messages import SAID

MOST_READ = 300


class Staff:
    def __init__(self, context: BotContext, access: AccessPolicy) -> None:
        self._context = context
        self._access = access

    async def includes(self, person: Person, channel: HelpChannel | ServerChannel) -> bool:
        if isinstance(person, discord.User) and not person.bot:
            person = await self._access.as_member(channel.guild, person)
        return is_staff(self._context.settings, person, channel)

    async def has_joined(self, channel: HelpChannel, thread_id: int, asker_id: int) -> bool:
        """They wrote in the thread, which need not exist yet, or answered its question in the channel."""
        in_thread: list[discord.Message] = []
        with suppress(discord.NotFound):
            thread = self._context.client.get_partial_messageable(thread_id, guild_id=channel.guild.id)
            in_thread = [each async for each in thread.history(limit=MOST_READ)]
        if len(in_thread) == MOST_READ:  # They may be in the part that was not read.
            return True
        people = {each.author for each in in_thread if each.type in SAID}
        if isinstance(channel, discord.TextChannel):
            async for each in channel.history(after=discord.Object(thread_id), limit=MOST_READ):
                if each.author.id == asker_id:
                    asker_id = 0  # From here on, a mention of them may be about something else.
                elif each.type in SAID and _answers(each, thread_id, asker_id):
                    people.add(each.author)
        for person in people:
            if await self.includes(person, channel):
                return True
        return False


def _answers(message: discord.Message, question_id: int, asker_id: int) -> bool:
    return message.reference.message_id == question_id if message.reference else asker_id in message.raw_mentions
