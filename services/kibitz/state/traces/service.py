"""The servicer for spans."""

from google.protobuf.empty_pb2 import Empty

from kibitz.contracts.v1.overview_rpc import OverviewClient
from kibitz.contracts.v1.trace_pb2 import GetTraceRequest, StoredTrace, StoreSpansRequest
from kibitz.contracts.v1.trace_rpc import TraceServicer
from kibitz.shared.agents.runtime import Runtime
from kibitz.state.traces import store

_QUEUE_GAUGE_SECONDS = 5


class TraceService(TraceServicer):
    def __init__(self, runtime: Runtime) -> None:
        self._database = runtime.database
        self._kept_turns = runtime.settings.trace_turns

    async def store_spans(self, request: StoreSpansRequest) -> Empty:
        await self._database.transact(lambda db: store.store(db, request.groups, self._kept_turns))
        return Empty()

    async def get_trace(self, request: GetTraceRequest) -> StoredTrace:
        return await self._database.read(lambda db: store.find(db, request.id))


async def start(runtime: Runtime) -> None:
    async def gauge_queue() -> None:
        runtime.metrics.note_queue(await runtime.client(OverviewClient).get_queue(Empty()))

    await runtime.serve(TraceService(runtime))
    if runtime.metrics.exported:
        runtime.every(_QUEUE_GAUGE_SECONDS, "Measuring the queue", gauge_queue)
