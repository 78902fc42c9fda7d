"""Sends what is not a turn's reply: refusals, the answers to commands, and private messages."""

import logging
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from typing import Any

import discord
from cachetools import TTLCache

from kibitz.gateway.discord import permissions
from kibitz.gateway.discord.context import CACHE_SIZE, BotContext
from kibitz.gateway.discord.errors import EXPECTED_ERRORS
from kibitz.gateway.discord.outbound.layout import MessagePart, answer_parts

log = logging.getLogger(__name__)

_AGAIN_SECONDS = 600
_NO_DIRECT_MESSAGES = "That is private, and I cannot send you a direct message. Allow them from this server"


class Responder:
    """A message that cannot be sent is logged or dropped, and raises nothing."""

    def __init__(self, context: BotContext) -> None:
        self._context = context
        self._told = TTLCache[tuple[int, str], None](CACHE_SIZE, _AGAIN_SECONDS, context.runtime.clock)

    def is_first_time(self, to_whom: int, text: str) -> bool:
        """True once in ten minutes for the same recipient and text, so a complaint is not repeated."""
        if (to_whom, text) in self._told:
            return False
        self._told[to_whom, text] = None
        return True

    async def reply(self, message: discord.Message, parts: Sequence[MessagePart] | str) -> None:
        missing = permissions.missing_in(message.channel)
        if missing & permissions.TO_SPEAK:
            await self.cannot_speak(message.author.id, permissions.advice(missing, message.channel.id))
            return
        reference = None if "read_message_history" in missing else message.to_reference(fail_if_not_exists=False)
        try:
            await _send(message.channel, parts, str(message.id), reference)
        except EXPECTED_ERRORS as error:
            log.warning("An answer in channel %d was not sent: %s", message.channel.id, error)

    async def respond(self, interaction: discord.Interaction, parts: Sequence[MessagePart], hidden: bool) -> None:
        """Answers a slash command."""
        for number, part in enumerate(parts):
            shown: dict[str, Any] = {"files": part.files(), "ephemeral": hidden, "suppress_embeds": True}
            if not interaction.response.is_done():
                if await is_accepted(interaction.response.send_message(part.text, **shown)):
                    continue
                return
            try:
                await interaction.followup.send(part.text, **shown)
            except EXPECTED_ERRORS as error:
                # An interaction lasts 15 minutes.
                log.warning("The answer to a command goes by direct message: %s", error)
                await self.direct(interaction.user.id, parts[number:])
                return

    async def privately(
        self, message: discord.Message, parts: Sequence[MessagePart] | str, otherwise: str = ""
    ) -> None:
        """To the sender alone. If they take no direct messages, nothing of it is shown."""
        if not await self.direct(message.author.id, parts, f"{message.id}p"):
            await self.reply(message, f"{_NO_DIRECT_MESSAGES}{otherwise}.")

    async def direct(self, user_id: int, parts: Sequence[MessagePart] | str, nonce: str | None = None) -> bool:
        with suppress(*EXPECTED_ERRORS):
            await _send(await self._context.client.create_dm(discord.Object(user_id)), parts, nonce)
            return True
        return False

    async def cannot_speak(self, user_id: int, advice: str) -> None:
        """Reports a missing permission in the log, and in a direct message to the person who is waiting."""
        if self.is_first_time(0, advice):
            log.error("The bot cannot answer. %s", advice)
        if self.is_first_time(user_id, advice):
            await self.direct(user_id, f"I cannot answer you there. {advice}")


async def is_accepted(first_response: Awaitable[object]) -> bool:
    """Whether Discord took it. It takes one first response to an interaction, within three seconds."""
    try:
        await first_response
    except discord.HTTPException as error:
        log.warning("A command or a press came twice, or too late. Does another process use this token? %s", error)
        return False
    return True


async def _send(
    channel: discord.abc.Messageable,
    parts: Sequence[MessagePart] | str,
    nonce: str | None,
    reference: discord.MessageReference | None = None,
) -> None:
    for number, part in enumerate(answer_parts(parts) if isinstance(parts, str) else parts):
        await channel.send(
            part.text or None,
            files=part.files(),
            nonce=nonce and f"{nonce}-{number}",  # type: ignore[arg-type]
            reference=None if number else reference,  # type: ignore[arg-type]
            suppress_embeds=True,
        )
