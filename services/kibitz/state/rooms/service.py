"""The servicer for rooms and messages."""

import asyncio
import logging
from dataclasses import replace
from functools import partial

from google.protobuf.empty_pb2 import Empty

from kibitz.contracts.stored.v1.events_pb2 import RoomSorted, UserForgotten
from kibitz.contracts.stored.v1.memory_pb2 import Retraction
from kibitz.contracts.v1 import archive_pb2 as contract
from kibitz.contracts.v1.archive_rpc import ArchiveServicer
from kibitz.contracts.v1.erasure_pb2 import Erasure
from kibitz.contracts.v1.erasure_rpc import ErasureClient
from kibitz.contracts.v1.signals_pb2 import TurnCancelled
from kibitz.contracts.v1.threads_pb2 import UnsortedMessages
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_CANCELLED, TURN_STATUS_PENDING
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.agents.turns.submission import check_message, check_name, check_record
from kibitz.shared.platform.errors import UnconfirmedError
from kibitz.shared.platform.users import user_digest
from kibitz.state.files import store as files
from kibitz.state.privacy import deletion as forgetting
from kibitz.state.rooms import channels, messages
from kibitz.state.rooms import search as finding
from kibitz.state.turns.admission import Limits
from kibitz.state.turns.events import Announcer

log = logging.getLogger(__name__)

KEEPERS = ("memory-sleep", "code-exec", "plugin-host")
"""The other services that keep anything about people."""
_KEEPER_PATIENCE_SECONDS = 5
_BRIEF_MESSAGES = 200


class ArchiveService(ArchiveServicer):
    def __init__(self, runtime: Runtime, announcer: Announcer) -> None:
        self._runtime = runtime
        self._transact = runtime.database.transact
        self._read = runtime.database.read
        self._now = runtime.clock
        self._announcer = announcer
        self._rate = runtime.settings.messages_per_minute
        self._limits = Limits.of(runtime.settings)

    async def record(self, request: contract.RecordRequest) -> contract.MessageList:
        check_record(request)
        return await self._transact(lambda db: channels.record(db, request, self._now()))

    async def get_unsorted(self, request: contract.RoomRef) -> UnsortedMessages:
        return await self._read(lambda db: channels.unsorted(db, request.id))

    async def place(self, request: contract.PlaceRequest) -> Empty:
        for placed in await self._transact(
            lambda db: channels.place(db, request, self._now(), self._rate, self._limits)
        ):
            if placed.turn.status == TURN_STATUS_PENDING:
                await self._announcer.pending(placed.turn.conversation_id, placed.turn.traceparent, placed.turn.id)
            elif placed.turn.status == TURN_STATUS_CANCELLED:
                # It was not for the bot, so the metrics do not count it.
                await self._announcer.ended(replace(placed, is_news=False))
            else:
                await self._announcer.ended(placed)
        await self._announcer.publish(RoomSorted(room_id=request.room_id))
        return Empty()

    async def list_rooms(self, request: contract.ListRoomsRequest) -> contract.RoomList:
        is_few = bool(request.owner or request.names)
        return contract.RoomList(rooms=await self._read(lambda db: messages.list_rooms(db, request), brief=is_few))

    async def list_messages(self, request: contract.ListMessagesRequest) -> contract.MessageList:
        is_few = 0 < request.limit <= _BRIEF_MESSAGES and not (request.user or request.message_ids)
        return await self._read(lambda db: messages.list_messages(db, request), brief=is_few)

    async def find_said(self, request: contract.FindSaidRequest) -> contract.SaidList:
        return contract.SaidList(found=await self._read(lambda db: finding.find_said(db, request)))

    async def blank(self, request: contract.BlankRequest) -> Empty:
        for cancelled in await self._transact(lambda db: forgetting.blank(db, request, self._now())):
            await self._announcer.ended(cancelled)
        await self._runtime.database.purge()
        return Empty()

    async def retract(self, request: Retraction) -> Empty:
        await self._transact(lambda db: forgetting.retract(db, request))
        return Empty()

    async def drop_constraint(self, request: contract.DropConstraintRequest) -> Empty:
        await self._transact(lambda db: forgetting.drop_constraint(db, request))
        return Empty()

    async def edit(self, request: contract.EditRequest) -> Empty:
        check_message(request.room, request.message)
        await self._transact(lambda db: forgetting.edit(db, request, self._now()))
        return Empty()

    async def expire(self, request: contract.ExpireRequest) -> Empty:
        for room_id in await self._read(lambda db: forgetting.expiring_rooms(db, request)):
            await self._transact(
                partial(forgetting.expire, room_id=room_id, sent_before=request.sent_before, now=self._now())
            )
        return Empty()

    async def discard_uploads(self, request: contract.DiscardUploadsRequest) -> Empty:
        await self._transact(lambda db: files.discard(db, request))
        return Empty()

    async def drop_unattached_uploads(self) -> None:
        while await self._transact(lambda db: files.drop_stale_uploads(db, self._now())):
            pass

    async def erase_user(self, request: contract.UserRef) -> Empty:
        check_name("user", request.user)
        erasure, pending = await self._transact(lambda db: forgetting.erase_user(db, request.user, self._now()))
        for turn_id in pending:
            await self._runtime.bus.signal(TurnCancelled(turn_id=turn_id))
        await self._have_confirmed(erasure)
        return Empty()

    async def finish_erasures(self) -> None:
        for erasure in await self._transact(lambda db: forgetting.take_unconfirmed(db, self._now())):
            try:
                await self._have_confirmed(erasure)
            except UnconfirmedError as error:
                log.warning("%s", error)

    async def _have_confirmed(self, erasure: Erasure) -> None:
        clients = [self._runtime.client(ErasureClient, _KEEPER_PATIENCE_SECONDS, keeper) for keeper in KEEPERS]
        results = await asyncio.gather(*(client.erase(erasure) for client in clients), return_exceptions=True)
        if silent := [keeper for keeper, result in zip(KEEPERS, results, strict=True) if result != Empty()]:
            raise UnconfirmedError(
                f"The erasure is not complete until {', '.join(silent)} confirms. It will be retried."
            )
        # Before, so that a crash cannot leave their words behind for good; and after, for the id.
        await self._runtime.database.purge()
        await self._transact(lambda db: forgetting.confirm(db, erasure))
        await self._runtime.database.purge()
        await self._announcer.publish(UserForgotten(user_digest=user_digest(erasure.user)))
