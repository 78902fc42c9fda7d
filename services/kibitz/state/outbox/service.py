"""The servicer for the outbox."""

from google.protobuf.empty_pb2 import Empty

from kibitz.contracts.v1.outbox_pb2 import OutboxEntries, Settlement, TakeRequest
from kibitz.contracts.v1.outbox_rpc import OutboxServicer
from kibitz.shared.agents.runtime import Runtime
from kibitz.state.outbox import leases


class OutboxService(OutboxServicer):
    def __init__(self, runtime: Runtime) -> None:
        self._database = runtime.database
        self._now = runtime.clock

    async def take(self, request: TakeRequest) -> OutboxEntries:
        # Gateways poll, and SQLite has one writer.
        if not await self._database.read(lambda db: leases.is_any_due(db, request.route, self._now())):
            return OutboxEntries()
        return OutboxEntries(entries=await self._database.transact(lambda db: leases.take(db, request, self._now())))

    async def settle(self, request: Settlement) -> Empty:
        await self._database.transact(lambda db: leases.settle(db, request, self._now()))
        return Empty()

    async def drop_unclaimed(self) -> None:
        await self._database.transact(lambda db: leases.drop_unclaimed(db, self._now()))
