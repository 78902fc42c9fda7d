"""A reply as server-sent events of HTML. Only its open block is set again as it grows."""

import asyncio
from functools import partial

from pydantic import BaseModel

from kibitz.gateway.http.sse import Events, event
from kibitz.gateway.http.web.exchanges import exchange_for
from kibitz.gateway.http.web.live_replies import LiveReply
from kibitz.gateway.http.web.rendering import as_written, typeset_growing
from kibitz.gateway.http.web.visitors import Visitor

_SHORTEST_PAUSE_SECONDS = 0.06
_CHARACTERS_SET_PER_SECOND = 10_000


class Draft(BaseModel):
    restart: bool
    """What was sent before is void."""
    settled: str
    """Follows the settled HTML sent before."""
    open: str
    """Replaces the open HTML sent before."""


class Drafting:
    def __init__(self) -> None:
        self._settled = ""
        self._open = ""

    async def draft(self, text: str, visitor: Visitor) -> Draft:
        restart = not self._settled or not text.startswith(self._settled)
        rest = text if restart else text[len(self._settled) :]
        cut, settled, still_open = await visitor.typesetting(partial(typeset_growing, rest)) or (
            0,
            "",
            as_written(rest),
        )
        self._open = rest[cut:]
        self._settled = text[: len(text) - len(self._open)]
        return Draft(restart=restart, settled=settled, open=still_open)

    @property
    def pause(self) -> float:
        """A long block is set less often, which keeps the work per second level."""
        return max(_SHORTEST_PAUSE_SECONDS, len(self._open) / _CHARACTERS_SET_PER_SECOND)


async def reply_events(reply: LiveReply, visitor: Visitor) -> Events:
    """An `exchange` that is pending, `draft`s, and then the `exchange` as it ended."""
    drafting, shown = Drafting(), ""
    if not reply.has_ended():
        yield event("exchange", await exchange_for(visitor, reply.turn))
    while not reply.has_ended():
        if reply.text == shown:
            await reply.changed.wait()
            continue
        shown = reply.text
        yield event("draft", await drafting.draft(shown, visitor))
        await asyncio.sleep(drafting.pause)
    yield event("exchange", await exchange_for(visitor, reply.turn))
