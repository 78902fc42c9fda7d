"""Shows a reply while it is being written."""

import asyncio
import logging
from collections.abc import AsyncIterator

from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_PENDING, Turn
from kibitz.gateway.discord.faults import FAULTS, may_pass
from kibitz.gateway.discord.parts import draft_parts
from kibitz.gateway.discord.posting import Posting
from kibitz.gateway.turns.following import Piece
from kibitz.shared.platform.tasks import Tasks, cancel

log = logging.getLogger(__name__)

EDIT_SECONDS = 1
_LOOK_SECONDS = 0.25
# Discord shows it for ten.
_TYPING_SECONDS = 8
# By then, a message that was not for the bot has been found out.
_DOUBT_SECONDS = 1.5


async def stream(turn: Turn, events: AsyncIterator[Turn | Piece], posting: Posting, *, certain: bool) -> Turn:
    """Gives the turn once it has ended, and the next edit is due. Drafts are best effort."""
    text, shown = "", ""

    async def read() -> Turn:
        nonlocal text
        ended = turn
        async for event in events:
            if isinstance(event, Piece):
                text = event.text if event.restarts else text + event.text
            else:
                ended = event
        return ended

    if turn.status != TURN_STATUS_PENDING:
        return await read()
    reading = asyncio.create_task(read())
    try:
        async with Tasks() as background:
            typing = background.spawn(_keep_typing(posting, 0 if certain else _DOUBT_SECONDS))
            while not (await asyncio.wait([reading], timeout=_LOOK_SECONDS))[0]:
                if text.strip() and text != shown:
                    # After the first message it would outlast the reply, for an edit does not end it.
                    cancel(typing)
                    shown = text
                    await _draft(posting, turn, shown)
                    await asyncio.sleep(EDIT_SECONDS)
        return reading.result()
    finally:
        cancel(reading)
        await asyncio.gather(reading, return_exceptions=True)


async def _draft(posting: Posting, turn: Turn, text: str) -> None:
    try:
        await posting.draft(draft_parts(turn, text))
    except FAULTS as error:
        if not may_pass(error):
            raise
        log.info("A draft of turn %s was not shown: %s", turn.id, error)


async def _keep_typing(posting: Posting, delay: float) -> None:
    await asyncio.sleep(delay)
    try:
        while not posting.has_begun:
            await posting.channel.typing()
            await asyncio.sleep(_TYPING_SECONDS)
    except FAULTS as error:
        log.info("The typing indicator was not shown: %s", error)
