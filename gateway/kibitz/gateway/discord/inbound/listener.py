"""Channels where the bot stores what people say to each other. It says so first, and anyone can opt out."""

import asyncio
import logging
from functools import partial

import discord
from cachetools import LRUCache

from kibitz.gateway.discord import permissions
from kibitz.gateway.discord.channels import Person, joined_id
from kibitz.gateway.discord.context import CACHE_SIZE, BotContext
from kibitz.gateway.discord.errors import EXPECTED_ERRORS
from kibitz.gateway.discord.outbound.responder import Responder
from kibitz.gateway.discord.storage import cursors
from kibitz.shared.platform.errors import KibitzError

log = logging.getLogger(__name__)

NoticeChannel = discord.TextChannel | discord.VoiceChannel | discord.Thread

NOTICE = (
    "**I read and store the messages of this channel and its public threads from now on**, so that I can follow the "
    "conversation when you ask me something. They may be sent to a language model. My owner can read them, and so can "
    "staff when someone asks for a person.\n"
    "To be left out, use `/memory off`: then I read only what you say to me. A message that you delete is forgotten, "
    "and `/forget everything` erases all that I have of you."
)
_MEMORY_RETRY_SECONDS = 2


class Listener:
    def __init__(self, context: BotContext, responder: Responder) -> None:
        self._context = context
        self._responder = responder
        self._database = context.runtime.database
        self._notices: LRUCache[int, int] = LRUCache(CACHE_SIZE)
        self._announcing = asyncio.Lock()

    async def announce_in(self, server: discord.Guild) -> None:
        for channel_id in self._context.settings.listen:
            if channel := self._notice_channel(server.get_channel_or_thread(channel_id)):
                await self._notice_in(channel)

    async def hears(self, message: discord.Message) -> bool:
        """Whether the message may be stored: the channel has had its notice, and the author has not opted out."""
        notice_channel = self._notice_channel(message.channel)
        notice_id = await self._notice_in(notice_channel) if notice_channel else None
        return notice_id is not None and message.id > notice_id and await self.has_consent(message.author)

    async def has_consent(self, person: Person) -> bool:
        """False too if the memory service does not answer."""
        try:
            return await self._context.has_consent(person, _MEMORY_RETRY_SECONDS)
        except KibitzError as error:
            log.warning("An overheard message is not stored: %s", error)
            return False

    def _notice_channel(self, channel: object) -> NoticeChannel | None:
        """Where the notice goes, or None if the bot does not listen there. A private thread must be named itself."""
        listen = self._context.settings.listen
        if not self._context.client.intents.message_content:
            return None
        if isinstance(channel, NoticeChannel) and channel.id in listen:
            return channel
        if isinstance(channel, discord.Thread) and channel.parent_id in listen and not channel.is_private():
            # A forum takes no messages of its own.
            return channel.parent if isinstance(channel.parent, discord.TextChannel) else channel
        return None

    async def _notice_in(self, channel: NoticeChannel) -> int | None:
        """The notice's id, after posting it if need be. One from before the bot last joined does not count."""
        joined = joined_id(channel.guild)
        if self._notices.get(channel.id, 0) <= joined:
            async with self._announcing:
                stored = await self._database.read(partial(cursors.notice_in, channel_id=channel.id)) or 0
                self._notices[channel.id] = stored if stored > joined else await self._post(channel) or 0
        return self._notices[channel.id] or None

    async def _post(self, channel: NoticeChannel) -> int | None:
        missing = permissions.missing_to_speak(channel)
        # Not tried at every message, since Discord would refuse each time.
        if not self._responder.is_first_time(channel.id, f"notice {joined_id(channel.guild)} {sorted(missing)}"):
            return None
        if missing:
            log.error("The bot does not listen where it cannot say so. %s", permissions.advice(missing, channel.id))
            return None
        try:
            notice = await channel.send(NOTICE, nonce=f"{channel.id}n")
        except EXPECTED_ERRORS as error:
            log.error("The bot does not listen in channel %d, for it could not say so there: %s", channel.id, error)
            return None
        await self._database.transact(partial(cursors.keep_notice, channel_id=channel.id, notice_id=notice.id))
        return notice.id
