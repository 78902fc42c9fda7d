"""The servicer for hand-offs."""

from contextlib import suppress
from functools import partial

from kibitz.contracts.v1 import handoff_pb2 as contract
from kibitz.contracts.v1.handoff_rpc import HandoffServicer
from kibitz.contracts.v1.turn_pb2 import RoomMessage
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.agents.turns.submission import check_name, check_staff_reply
from kibitz.shared.platform.errors import NotFoundError
from kibitz.state.handoffs import changes, reading
from kibitz.state.turns.events import EventPublisher


class HandoffService(HandoffServicer):
    def __init__(self, runtime: Runtime, events: EventPublisher) -> None:
        self._transact = runtime.database.transact
        self._read = runtime.database.read
        self._now = runtime.clock
        self._events = events

    async def list_handoffs(self, request: contract.ListHandoffsRequest) -> contract.HandoffList:
        return await self._read(lambda db: reading.list_handoffs(db, request))

    async def get_handoff(self, request: contract.HandoffRef) -> contract.HandoffDetails:
        check_name("hand-off", request.id)
        return await self._read(lambda db: reading.details(db, request.id))

    async def reply(self, request: contract.StaffReply) -> RoomMessage:
        check_name("hand-off", request.handoff_id)
        check_staff_reply(request.text, request.name, request.key)
        handoff, message = await self._transact(lambda db: changes.reply(db, request, self._now()))
        await self._changed(handoff)
        return message

    async def note_answer(self, request: contract.StaffAnswer) -> contract.Handoff:
        handoff = await self._transact(lambda db: changes.note_answer(db, request, self._now()))
        await self._changed(handoff)
        return handoff

    async def close(self, request: contract.HandoffRef) -> contract.Handoff:
        check_name("hand-off", request.id)
        handoff = await self._transact(lambda db: changes.close(db, request.id, self._now()))
        await self._changed(handoff)
        return handoff

    async def list_replies(self, request: contract.ListRepliesRequest) -> contract.ReplyList:
        return await self._read(lambda db: reading.list_replies(db, request), brief=True)

    async def close_overdue(self) -> None:
        now = self._now()
        for handoff_id in await self._read(lambda db: changes.overdue(db, now), brief=True):
            with suppress(NotFoundError):
                await self._changed(await self._transact(partial(changes.expire, handoff_id=handoff_id, now=now)))

    async def _changed(self, handoff: contract.Handoff) -> None:
        await self._events.handoff_changed(handoff.id, handoff)
