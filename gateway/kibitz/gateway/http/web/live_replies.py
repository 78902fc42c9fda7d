"""Replies that are being written. The gateway follows them itself, so a page that reloads gets the text so far."""

import asyncio
from contextlib import aclosing, suppress

from kibitz.contracts.v1.state_pb2 import StoppedText
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_CANCELLED, TURN_STATUS_PENDING, Turn
from kibitz.gateway.turns.client import Delta, Updates
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.errors import KibitzError, UnavailableError


class LiveReply:
    def __init__(self) -> None:
        self.turn = Turn()
        self.text = ""
        self.changed = asyncio.Event()
        """Set, and replaced, at every change."""
        self._ended = asyncio.Event()
        self._error: KibitzError | None = None

    def has_ended(self) -> bool:
        """Raises the error that interrupted the updates, if there was one."""
        if self._error:
            raise self._error
        return self.turn.status != TURN_STATUS_PENDING

    async def pause(self, seconds: float) -> None:
        """Ends early if the reply does."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._ended.wait(), seconds)

    async def follow(self, updates: Updates, state: StateClient) -> None:
        try:
            async with aclosing(updates):
                async for update in updates:
                    if isinstance(update, Delta):
                        self.text = update.text if update.restarts else self.text + update.text
                    elif update.status == TURN_STATUS_CANCELLED and self.text:
                        self.turn = await state.keep_stopped_text(StoppedText(turn_id=update.id, text=self.text))
                    else:
                        self.turn = update
                    self._announce()
        except KibitzError as error:
            self._error = error
        finally:
            if not self._error and self.turn.status in (0, TURN_STATUS_PENDING):
                self._error = UnavailableError("The reply could not be followed to its end.")
            self._ended.set()
            self._announce()

    def _announce(self) -> None:
        self.changed.set()
        self.changed = asyncio.Event()


class LiveReplies:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._by_turn: dict[str, LiveReply] = {}

    async def of(self, turn_id: str, updates: Updates) -> LiveReply:
        """Returns once the turn is stored. `updates` is read only if the turn is not being followed already."""
        if (reply := self._by_turn.get(turn_id)) is None:
            reply = self._by_turn[turn_id] = LiveReply()
            self._runtime.spawn(self._follow(turn_id, reply, updates))
        if not reply.turn.id:
            await reply.changed.wait()
        reply.has_ended()
        return reply

    async def _follow(self, turn_id: str, reply: LiveReply, updates: Updates) -> None:
        try:
            await reply.follow(updates, self._runtime.client(StateClient))
        finally:
            del self._by_turn[turn_id]
