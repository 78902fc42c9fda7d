"""Shows a reply while it is being written, by editing its messages."""

import asyncio
import logging
from collections.abc import AsyncIterator

from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_PENDING, Turn
from kibitz.gateway.discord.errors import EXPECTED_ERRORS, is_transient
from kibitz.gateway.discord.outbound.layout import draft_parts
from kibitz.gateway.discord.outbound.writer import ReplyWriter
from kibitz.gateway.turns.client import Delta
from kibitz.shared.platform.tasks import Tasks, cancel

log = logging.getLogger(__name__)

EDIT_SECONDS = 1
_POLL_SECONDS = 0.25
# Discord shows the indicator for ten seconds.
_TYPING_SECONDS = 8
# For a message that may not be for the bot. By then, such a turn has been cancelled.
_TYPING_DELAY_SECONDS = 1.5


async def show_drafts(
    turn: Turn, events: AsyncIterator[Turn | Delta], writer: ReplyWriter, *, is_addressed: bool
) -> Turn:
    """Returns the turn once it has ended and the next edit is allowed. A draft may fail without harm."""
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

    if turn.status != TURN_STATUS_PENDING:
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
                    await _draft(writer, turn, shown)
                    await asyncio.sleep(EDIT_SECONDS)
        return reading.result()
    finally:
        cancel(reading)
        await asyncio.gather(reading, return_exceptions=True)


async def _draft(writer: ReplyWriter, turn: Turn, text: str) -> None:
    try:
        await writer.draft(draft_parts(turn, text))
    except EXPECTED_ERRORS as error:
        if not is_transient(error):
            raise
        log.info("A draft of turn %s was not shown: %s", turn.id, error)


async def _keep_typing(writer: ReplyWriter, delay: float) -> None:
    await asyncio.sleep(delay)
    try:
        while not writer.has_begun:
            await writer.channel.typing()
            await asyncio.sleep(_TYPING_SECONDS)
    except EXPECTED_ERRORS as error:
        log.info("The typing indicator was not shown: %s", error)
