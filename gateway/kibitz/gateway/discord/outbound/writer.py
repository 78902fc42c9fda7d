"""Sends, edits and deletes a reply's messages until they match its parts, with each sent once.

Each message replies to the one before it, so one that was sent and not recorded can be found after a crash.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import suppress

import discord

from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_PENDING, Turn
from kibitz.gateway.discord import permissions
from kibitz.gateway.discord.channels import discord_id_of
from kibitz.gateway.discord.context import BotContext
from kibitz.gateway.discord.errors import EXPECTED_ERRORS, is_transient
from kibitz.gateway.discord.inbound.messages import SAID
from kibitz.gateway.discord.outbound.buttons import view_of
from kibitz.gateway.discord.outbound.layout import MessagePart, kind_of, unfinished_parts
from kibitz.gateway.turns.client import Delta
from kibitz.shared.platform.tasks import Tasks, cancel

log = logging.getLogger(__name__)

MOST_SEARCHED = 500
NONCE_ID_CHARACTERS = 16
EDIT_SECONDS = 1
_POLL_SECONDS = 0.25
# Discord shows the indicator for ten seconds.
_TYPING_SECONDS = 8
# For a message that may not be for the bot. By then, such a turn has been cancelled.
_TYPING_DELAY_SECONDS = 1.5


class ReplyWriter:
    def __init__(self, context: BotContext, turn: Turn, channel_id: int) -> None:
        self._context = context
        self._turn_id = turn.id
        self._question_id = int(turn.message.id.partition(":")[0])
        self._sent: dict[str, int] = {}
        self._shown: dict[str, str] = {}
        help_channel = context.client.get_channel(discord_id_of(turn.options.help_channel) or 0)
        self._opens_thread = isinstance(help_channel, discord.TextChannel)
        self.channel = context.client.get_partial_messageable(channel_id)
        self.missing = permissions.missing_in(context.client.get_channel(channel_id))

    @property
    def has_begun(self) -> bool:
        return bool(self._sent)

    async def take_over(self) -> None:
        """Finds what an earlier writer sent. Discord's nonces prevent a duplicate only for a few minutes."""
        self._sent = await self._context.store.parts_of(self._turn_id)
        newest = self._newest_id()
        with suppress(discord.Forbidden, discord.NotFound):
            async for message in self.channel.history(after=discord.Object(newest), limit=MOST_SEARCHED):
                follows = (message.reference and message.reference.message_id) == self._replied_to()
                is_own = follows and message.type in SAID and self._context.is_me(message.author)
                if is_own and not await self._context.store.turn_of(message.id, or_handoff=True):
                    kind = kind_of(message)
                    await self._record(f"{kind}{sum(slot.startswith(kind) for slot in self._sent)}", message)
                    return

    async def update(self, parts: Sequence[MessagePart]) -> None:
        """A message that a new attempt no longer needs is blanked and kept, since its nonce cannot be reused."""
        for part in [*parts, *(MessagePart(slot, "…") for slot in self._surplus(parts))]:
            await self._show(part)

    async def finish(self, parts: Sequence[MessagePart]) -> None:
        for slot in self._surplus(parts):
            message_id = self._sent.pop(slot)
            # Before deleting, or Discord's event for the deletion would make the bot forget the reply.
            await self._context.store.drop_part(message_id)
            with suppress(discord.NotFound):
                await self.channel.get_partial_message(message_id).delete()
        for part in parts:
            await self._show(part)

    def _surplus(self, parts: Sequence[MessagePart]) -> list[str]:
        return sorted(self._sent.keys() - {part.slot for part in parts})

    def _newest_id(self) -> int:
        return max(self._sent.values(), default=self._question_id)

    def _replied_to(self) -> int | None:
        """None for the first message of a thread that is opened on the question, which is not in the thread."""
        newest = self._newest_id()
        return None if newest == self.channel.id and self._opens_thread else newest

    async def _show(self, part: MessagePart) -> None:
        if not (was_sent := part.slot in self._sent):
            await self._record(part.slot, await self._send(part))
        # A repeated nonce gives the message as it was first sent, which may be from earlier in the stream.
        lacks_buttons = was_sent and part.buttons
        if part.text and (self._shown.get(part.slot) != part.text or lacks_buttons):
            message = self.channel.get_partial_message(self._sent[part.slot])
            await message.edit(content=part.text, view=view_of(part.buttons) if part.buttons else None)
            self._shown[part.slot] = part.text

    async def _send(self, part: MessagePart) -> discord.Message:
        return await self.channel.send(
            part.text or None,
            embeds=part.cards,
            files=part.files(),
            view=view_of(part.buttons),
            nonce=self._turn_id[:NONCE_ID_CHARACTERS] + part.slot,
            reference=reference_to(self._replied_to(), self.channel.id, self.missing),  # type: ignore[arg-type]
            # For a preview, Discord would fetch any address that a model can be talked into writing.
            suppress_embeds=not part.cards,
        )

    async def _record(self, slot: str, message: discord.Message) -> None:
        self._sent[slot], self._shown[slot] = message.id, message.content
        await self._context.store.add_part(self._turn_id, slot, message.id)


def reference_to(message_id: int | None, channel_id: int, missing: Collection[str]) -> discord.MessageReference | None:
    if not message_id or "read_message_history" in missing:
        return None
    return discord.MessageReference(message_id=message_id, channel_id=channel_id, fail_if_not_exists=False)


async def stream_reply(
    turn: Turn, events: AsyncIterator[Turn | Delta], writer: ReplyWriter, *, is_addressed: bool
) -> Turn:
    """Returns the turn once it has ended and the next edit is allowed. An update may fail without harm."""
    text, shown = "", ""

    async def read() -> Turn:
        nonlocal text
        ended = turn
        async for event in events:
            if isinstance(event, Delta):
                text = event.text if event.restarts else text + event.text
            else:
                ended = event
        return ended

    if turn.status != TURN_STATUS_PENDING or turn.is_with_staff:
        return await read()
    reading = asyncio.create_task(read())
    try:
        async with Tasks() as background:
            typing = background.spawn(_keep_typing(writer, 0 if is_addressed else _TYPING_DELAY_SECONDS))
            while not (await asyncio.wait([reading], timeout=_POLL_SECONDS))[0]:
                if text.strip() and text != shown:
                    # An edit does not end the indicator, so it would outlast the reply.
                    cancel(typing)
                    shown = text
                    await _show_unfinished(writer, turn, shown)
                    await asyncio.sleep(EDIT_SECONDS)
        return reading.result()
    finally:
        cancel(reading)
        await asyncio.gather(reading, return_exceptions=True)


async def _show_unfinished(writer: ReplyWriter, turn: Turn, text: str) -> None:
    try:
        await writer.update(unfinished_parts(turn, text))
    except EXPECTED_ERRORS as error:
        if not is_transient(error):
            raise
        log.info("The unfinished reply of turn %s was not shown: %s", turn.id, error)


async def _keep_typing(writer: ReplyWriter, delay: float) -> None:
    await asyncio.sleep(delay)
    try:
        while not writer.has_begun:
            await writer.channel.typing()
            await asyncio.sleep(_TYPING_SECONDS)
    except EXPECTED_ERRORS as error:
        log.info("The typing indicator was not shown: %s", error)
