"""Delivers each turn's reply once: as it is written or, after a restart, from the record."""

import asyncio
import logging
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import aclosing, suppress
from weakref import WeakValueDictionary

import discord

from kibitz.contracts.stored.v1.events_pb2 import TurnCompleted
from kibitz.contracts.v1.state_pb2 import FileRef, TurnRef
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_PENDING, Turn
from kibitz.gateway.commands.creators import is_creator
from kibitz.gateway.discord import permissions
from kibitz.gateway.discord.channels import id_in
from kibitz.gateway.discord.context import BotContext
from kibitz.gateway.discord.errors import EXPECTED_ERRORS, is_transient
from kibitz.gateway.discord.outbound.drafts import stream
from kibitz.gateway.discord.outbound.layout import Upload, answer_parts, reply_parts
from kibitz.gateway.discord.outbound.responder import Responder
from kibitz.gateway.discord.outbound.writer import ReplyWriter
from kibitz.gateway.discord.storage.deliveries import DeliveryStore, Lease
from kibitz.gateway.turns.client import Delta, TurnClient
from kibitz.shared.platform.errors import NotFoundError, UnavailableError
from kibitz.shared.platform.tasks import Tasks
from kibitz.shared.platform.telemetry import names
from kibitz.shared.platform.telemetry.spans import extract_context, span

log = logging.getLogger(__name__)

Events = AsyncGenerator[Turn | Delta, None]
Afterwards = Callable[[Turn], Awaitable[None]]

_STRIPPED = "Discord refused part of this reply, so only its text is here. The bot's log has the cause."


class Replies:
    def __init__(self, context: BotContext, store: DeliveryStore, responder: Responder, tasks: Tasks) -> None:
        self._context = context
        self._runtime = context.runtime
        self._state = context.runtime.client(StateClient)
        self._store = store
        self._responder = responder
        self._tasks = tasks
        self._in_hand: set[str] = set()
        self._queues: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()

    async def begin(self, events: Events, *, certain: bool = True, afterwards: Afterwards | None = None) -> Turn:
        """Returns as soon as the turn is stored. Unless `certain`, the message may turn out not to be for the bot."""
        turn = await anext(events)
        assert isinstance(turn, Turn)
        self._tasks.spawn(self._follow(turn, events, certain, afterwards))
        return turn

    async def on_completed(self, event: TurnCompleted) -> None:
        """`state` says it again every few seconds, until the delivery is confirmed."""
        if event.confirms_delivery and event.turn_id not in self._in_hand and self._context.client.is_ready():
            with suppress(NotFoundError):
                await self.begin(TurnClient(self._runtime).follow_stored(event.turn_id))

    async def _follow(self, turn: Turn, events: Events, certain: bool, afterwards: Afterwards | None) -> None:
        async with aclosing(events):
            try:
                await self._deliver_once(turn, events, certain)
                if afterwards:
                    await afterwards(await self._ended(turn))
            except NotFoundError:
                log.info("Turn %s has been erased", turn.id)
            except EXPECTED_ERRORS as error:
                log.warning("The reply of turn %s is put off: %s", turn.id, error)

    async def _ended(self, turn: Turn) -> Turn:
        async with aclosing(TurnClient(self._runtime).follow_stored(turn.id)) as events:
            return [event async for event in events if isinstance(event, Turn)][-1]

    async def _deliver_once(self, turn: Turn, events: Events, certain: bool) -> None:
        channel_id = id_in(turn.room.name)
        if turn.id in self._in_hand or not channel_id or not turn.message.id.partition(":")[0].isdecimal():
            return
        self._in_hand.add(turn.id)
        try:
            # A person's replies come in order, though the next may be ready before Discord has taken all of the last.
            async with self._queues.setdefault((turn.room.name, turn.message.user), asyncio.Lock()):
                await self._deliver_if_free(turn, events, channel_id, certain)
        finally:
            self._in_hand.discard(turn.id)

    async def _deliver_if_free(self, turn: Turn, events: Events, channel_id: int, certain: bool) -> None:
        hold = await self._store.hold(turn.id, self._runtime.clock(), self._hold_ends_at())
        if hold in (Lease.FRESH, Lease.TAKEN_OVER):
            async with Tasks() as background:
                background.spawn(self._keep_hold(turn.id))
                writer = ReplyWriter(self._context, self._store, turn, channel_id)
                if hold is Lease.TAKEN_OVER:
                    await writer.take_over()
                await self._deliver(turn, events, writer, certain)
            await self._store.close(turn.id)
        if hold is not Lease.BUSY:
            await self._state.confirm_delivery(TurnRef(id=turn.id))

    def _hold_ends_at(self) -> float:
        return self._runtime.clock() + self._runtime.settings.lease_seconds

    async def _keep_hold(self, turn_id: str) -> None:
        while True:
            await asyncio.sleep(self._runtime.settings.lease_seconds / 3)
            with suppress(UnavailableError):
                await self._store.hold_until(turn_id, self._hold_ends_at())

    async def _deliver(
        self, turn: Turn, events: AsyncIterator[Turn | Delta], writer: ReplyWriter, certain: bool
    ) -> None:
        """Raises only what another try may cure."""
        try:
            turn = await stream(turn, events, writer, certain=certain)
            with span("deliver", {names.TURN_ID: turn.id}, parent=extract_context({"traceparent": turn.traceparent})):
                await self._finish(turn, writer)
        except NotFoundError:
            await writer.finish([])
            raise
        except discord.HTTPException as error:
            if is_transient(error):
                raise
            await self._give_up(turn, writer, error)

    async def _finish(self, turn: Turn, writer: ReplyWriter) -> None:
        language = (await self._runtime.agents.get(turn.agent)).language
        # In a channel, everyone would read it.
        for_owner = is_creator(self._runtime.settings, turn.room.owner)
        uploads = await self._uploads(turn)
        parts = reply_parts(turn, uploads, language, writer.channel.id, writer.missing, for_owner=for_owner)
        try:
            await writer.finish(parts)
        except discord.HTTPException as error:
            if error.status not in (400, 403, 413) or all(part.text for part in parts):
                raise
            log.warning("Discord refused a card or a file of turn %s: %s", turn.id, error)
            await writer.finish([part for part in answer_parts(turn.outcome.text, (), [_STRIPPED]) if part.text])

    async def _uploads(self, turn: Turn) -> list[Upload]:
        uploads = []
        for file in turn.outcome.files:
            with suppress(NotFoundError):
                uploads.append((file.name, (await self._state.get_file(FileRef(id=file.id))).content))
        return uploads

    async def _give_up(self, turn: Turn, writer: ReplyWriter, error: discord.HTTPException) -> None:
        """Asking again would only add to the refusals for which Discord bans an address."""
        log.warning("Discord refused the reply of turn %s: %s", turn.id, error)
        if turn.status == TURN_STATUS_PENDING:
            await self._state.cancel(TurnRef(id=turn.id))
        if isinstance(error, discord.Forbidden) and not turn.room.owner and (user_id := id_in(turn.message.user)):
            channel_id = writer.channel.id
            missing = permissions.missing_in(self._context.client.get_channel(channel_id)) or permissions.TO_SPEAK
            await self._responder.cannot_speak(user_id, permissions.advice(missing, channel_id))
