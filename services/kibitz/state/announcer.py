"""Tells the bus what the database has recorded. What the bus loses, the sweep says again."""

import logging

from google.protobuf.message import Message

from kibitz.contracts.v1.events_pb2 import RoomUnsorted, TurnCompleted, TurnPending
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_PENDING, Turn, TurnUpdate
from kibitz.shared.errors import UnavailableError
from kibitz.shared.runtime import Runtime
from kibitz.shared.telemetry.spans import context_of
from kibitz.state import channels, leases
from kibitz.state.turns import Ending

log = logging.getLogger(__name__)


def _completed(turn: Turn) -> TurnCompleted:
    return TurnCompleted(turn_id=turn.id, conversation_id=turn.conversation_id, room_id=turn.room_id)


class Announcer:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def pending(self, conversation_id: str, traceparent: str | None = None) -> None:
        await self.publish(TurnPending(conversation_id=conversation_id), traceparent)

    async def ended(self, ending: Ending) -> None:
        turn = ending.turn
        await self._runtime.bus.signal(TurnUpdate(ended=turn), turn.id)
        if ending.next_traceparent is not None:
            await self.pending(turn.conversation_id, ending.next_traceparent)
        await self.publish(_completed(turn))

    async def sweep(self) -> None:
        now = self._runtime.clock()
        turns, room_ids = await self._runtime.database.transact(
            lambda connection: (leases.take_overdue(connection, now), channels.take_overdue(connection, now))
        )
        for turn in turns:
            event = (
                TurnPending(conversation_id=turn.conversation_id)
                if turn.status == TURN_STATUS_PENDING
                else _completed(turn)
            )
            await self.publish(event, turn.traceparent)
        for room_id in room_ids:
            await self.publish(RoomUnsorted(room_id=room_id))

    async def publish(self, event: Message, traceparent: str | None = None) -> None:
        parent = None if traceparent is None else context_of({"traceparent": traceparent})
        try:
            await self._runtime.bus.publish(event, parent)
        except UnavailableError as error:
            log.warning("%s is left to the sweep: %s", type(event).__name__, error)
