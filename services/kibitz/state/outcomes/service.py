"""The servicer for ratings, link clicks and daily totals."""

from contextlib import suppress
from functools import partial

from google.protobuf.empty_pb2 import Empty

from kibitz.contracts.v1.outcomes_pb2 import Click, Rating, Totals, TotalsRequest
from kibitz.contracts.v1.outcomes_rpc import OutcomeServicer
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.database import Database
from kibitz.shared.platform.errors import UnwritableError
from kibitz.state.outcomes import clicks, ratings, totals

_COUNT_SECONDS = 5


class OutcomeService(OutcomeServicer):
    def __init__(self, runtime: Runtime) -> None:
        self._database = runtime.database
        self._now = runtime.clock

    async def rate(self, request: Rating) -> Rating:
        return await self._database.transact(lambda db: ratings.rate(db, request, self._now()))

    async def note_click(self, request: Click) -> Empty:
        await self._database.transact(lambda db: clicks.note_click(db, request, self._now()))
        return Empty()

    async def get_totals(self, request: TotalsRequest) -> Totals:
        with suppress(UnwritableError):  # With a full disk, what is counted can still be shown.
            await self._database.transact(totals.count_ended_turns)
        return await self._database.read(lambda db: totals.get_totals(db, request))


async def catch_up(database: Database) -> None:
    """After an upgrade every old turn is still to be counted."""
    while await database.transact(totals.count_ended_turns) == totals.BATCH:
        pass


async def start(runtime: Runtime) -> None:
    await runtime.serve(OutcomeService(runtime))
    runtime.every(_COUNT_SECONDS, "Counting ended turns", partial(catch_up, runtime.database))
