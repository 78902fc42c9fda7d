"""Tells the bus what the database has recorded. What the bus loses, the sweep says again."""

import logging

from google.protobuf.message import Message

from kibitz.contracts.v1.events_pb2 import TurnCompleted, TurnPending
from kibitz.contracts.v1.turn_pb2 import TurnUpdate
from kibitz.shared.errors import UnavailableError
from kibitz.shared.runtime import Runtime
from kibitz.shared.telemetry.spans import context_of
from kibitz.state.leases import take_overdue
from kibitz.state.turns import Ending

log = logging.getLogger(__name__)


class Announcer:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def pending(self, conversation_id: str, traceparent: str | None = None) -> None:
        await self._publish(TurnPending(conversation_id=conversation_id), traceparent)

    async def ended(self, ending: Ending) -> None:
        turn = ending.turn
        await self._runtime.bus.signal(TurnUpdate(ended=turn), turn.id)
        if ending.next_traceparent is not None:
            await self.pending(turn.conversation_id, ending.next_traceparent)
        await self._publish(TurnCompleted(turn_id=turn.id, conversation_id=turn.conversation_id))

    async def sweep(self) -> None:
        now = self._runtime.clock()
        for turn in await self._runtime.database.transact(lambda connection: take_overdue(connection, now)):
            if turn["status"] == "pending":
                await self.pending(turn["conversation_id"], turn["traceparent"])
            else:
                completed = TurnCompleted(turn_id=turn["id"], conversation_id=turn["conversation_id"])
                await self._publish(completed, turn["traceparent"])

    async def _publish(self, event: Message, traceparent: str | None = None) -> None:
        parent = None if traceparent is None else context_of({"traceparent": traceparent})
        try:
            await self._runtime.bus.publish(event, parent)
        except UnavailableError as error:
            log.warning("%s is left to the sweep: %s", type(event).__name__, error)
