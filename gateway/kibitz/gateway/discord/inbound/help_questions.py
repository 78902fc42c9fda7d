"""Decides whether a message in a help channel is a question that the bot may answer unasked."""

import logging
from dataclasses import replace
from datetime import timedelta

import discord

from kibitz.gateway.discord import permissions
from kibitz.gateway.discord.channels import DiscordChannel
from kibitz.gateway.discord.context import BotContext
from kibitz.gateway.discord.help_channels import HelpChannel, help_channel_of, is_among
from kibitz.gateway.discord.inbound.addressee import Addressing, is_mentioned, is_teaching, is_to_others
from kibitz.gateway.discord.inbound.messages import SAID, opening_of, quoted_in, text_of
from kibitz.gateway.discord.inbound.phrasing import Phrasing
from kibitz.gateway.discord.outbound.responder import Responder
from kibitz.gateway.discord.staff import Staff

log = logging.getLogger(__name__)

_RECENT = timedelta(minutes=10)
_MOST_RECENT = 10


class HelpQuestions:
    def __init__(self, context: BotContext, staff: Staff, responder: Responder) -> None:
        self._context = context
        self._staff = staff
        self._responder = responder

    async def classify(self, message: discord.Message, addressing: Addressing) -> Addressing:
        """Revises what `AddresseeDetector` found, for a message in a help channel or in one of its threads."""
        channel = help_channel_of(self._context.settings, message.channel)
        is_called = is_mentioned(message, self._context.bot_id) or is_teaching(self._context, message)
        if channel is None or message.author.bot or is_called:
            return addressing
        in_thread, quoted = isinstance(message.channel, discord.Thread), quoted_in(message)
        if not in_thread and addressing in (Addressing.ADDRESSED, Addressing.FOLLOW_UP):
            return addressing
        is_to_bot = quoted is not None and self._context.is_me(quoted.author)
        if not is_to_bot and (is_to_others(message) or not self._context.client.intents.message_content):
            return Addressing.OTHER
        if await self._staff.includes(message.author, channel):
            log.info("Message %d is not answered, for its sender is staff and did not mention the bot", message.id)
            return Addressing.OTHER
        if not in_thread or message.id == message.channel.id:
            is_question = in_thread or await self._opens_a_subject(message)
            return Addressing.HELP_QUESTION if is_question and self._may_answer_in(channel) else Addressing.OTHER
        is_for_bot = is_to_bot or await self._is_follow_up(message, is_partner=addressing is Addressing.ADDRESSED)
        if not is_for_bot or await self._staff.has_joined(channel, message.channel.id, message.author.id):
            return Addressing.OTHER
        if is_to_bot:
            return Addressing.ADDRESSED
        return Addressing.HELP_QUESTION if self._may_answer_in(channel) else Addressing.OTHER

    async def _opens_a_subject(self, message: discord.Message) -> bool:
        """A statement may report a problem, or answer someone. What was said just before tells which."""
        said = self._phrasing(message)
        if said.is_content or not said.has_subject:
            return False
        if said.is_question and not said.is_advice:
            return True
        recent = [
            (each.author == message.author, self._phrasing(each))
            for each in await self._before(message, _MOST_RECENT)
            if not each.author.bot and message.created_at - each.created_at <= _RECENT
        ]
        recent = [(is_own, each) for is_own, each in recent if each.has_subject and not each.is_content]
        if said.is_advice:
            return said.is_question and all(is_own for is_own, _ in recent)
        return all(said.is_about_oneself and not (is_own or each.is_question) for is_own, each in recent)

    async def _is_follow_up(self, message: discord.Message, *, is_partner: bool) -> bool:
        """The asker's, or that of whoever was just talking with the bot. After someone else, only a question is."""
        said = self._phrasing(message)
        if said.is_content or not (is_partner or message.author.id == await _asker_in(message.channel)):
            return False
        if is_partner or (said.is_question and not said.is_advice):
            return True
        earlier = await self._before(message, _MOST_RECENT)
        last_other = next((each.author for each in earlier if each.author != message.author), None)
        return last_other is None or last_other.bot

    def _phrasing(self, message: discord.Message) -> Phrasing:
        return Phrasing.of(text_of(message, self._context.bot_id))

    async def _before(self, message: discord.Message, most: int) -> list[discord.Message]:
        """Newest first."""
        if not permissions.may_read_history(message.channel):
            return []
        return [each async for each in message.channel.history(before=message, limit=most) if each.type in SAID]

    def _may_answer_in(self, channel: HelpChannel) -> bool:
        if missing := permissions.missing_to_help(channel):
            self._complain(f"The bot cannot answer in #{channel.name}. {permissions.advice(missing, channel.id)}")
        return not missing

    def check_setup(self) -> None:
        """Logs what keeps the bot from answering, before anyone has asked. Call it once its servers are known."""
        settings, client = self._context.settings, self._context.client
        channels = [each for each in client.get_all_channels() if isinstance(each, HelpChannel)]
        for channel in channels:
            if help_channel_of(settings, channel):
                self._may_answer_in(channel)
        if settings.help_channels and not client.intents.message_content:
            self._complain(f"The bot cannot answer in help channels. {permissions.NO_CONTENT_INTENT}")
        if settings.shard_ids or not client.guilds:  # It may be in a server that this process does not see.
            return
        for name in settings.help_channels:
            if not any(is_among([name], each) for each in channels):
                self._complain(f"KIBITZ_DISCORD_HELP_CHANNELS: the bot sees no text channel or forum {name!r}.")
        # A number may be a person's id.
        for name in (each for each in settings.staff if isinstance(each, str)):
            if not any(is_among([name], role) for server in client.guilds for role in server.roles):
                self._complain(f"KIBITZ_DISCORD_STAFF: no server of the bot's has a role {name!r}.")

    def _complain(self, text: str) -> None:
        if self._responder.is_first_time(0, text):
            log.error("%s", text)


def thread_for(message: discord.Message, channel: DiscordChannel) -> DiscordChannel:
    """Where a question is answered. A thread has the id of the message that it is opened on, so it is known before."""
    return channel if channel.is_thread else replace(channel, id=message.id, ancestors=channel.ids, is_thread=True)


async def _asker_in(thread: object) -> int | None:
    if isinstance(thread, discord.Thread):
        opening = await opening_of(thread) if isinstance(thread.parent, discord.TextChannel) else None
        return opening.author.id if opening else thread.owner_id
    return None
