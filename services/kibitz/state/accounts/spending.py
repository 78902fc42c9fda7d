"""What model calls have cost, by the day in UTC."""

from collections import defaultdict

import sqlalchemy as sa
from google.protobuf.empty_pb2 import Empty

from kibitz.contracts.stored.v1.message_pb2 import Usage
from kibitz.contracts.v1.spending_pb2 import GetSpendingRequest, Spending, SpendRequest
from kibitz.contracts.v1.spending_rpc import SpendingServicer
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.models.chat.usage import add_usage
from kibitz.shared.platform.bus.payer import PUBLIC
from kibitz.shared.platform.database import insert
from kibitz.shared.platform.database.prepared import Prepared, one_of
from kibitz.state.tables import spending

_DAY_SECONDS = 86_400
_EVERYONE = ""
_COUNTS = ("model_calls", "input_tokens", "output_tokens")
_TODAY = Prepared(sa.select(spending).where(spending.c.day == sa.bindparam("day"), one_of(spending.c.payer, "payers")))


class SpendingService(SpendingServicer):
    def __init__(self, runtime: Runtime) -> None:
        self._database = runtime.database
        self._now = runtime.clock

    async def spend(self, request: SpendRequest) -> Empty:
        await self._database.transact(lambda db: _add(db, request, self._now()))
        return Empty()

    async def get_spending(self, request: GetSpendingRequest) -> Spending:
        return await self._database.read(lambda db: spent_today(db, request.payer, self._now()))

    async def drop_past_payers(self) -> None:
        past = spending.delete().where(spending.c.day < self._now() // _DAY_SECONDS, spending.c.payer != _EVERYONE)
        await self._database.transact(lambda db: db.execute(past))


def spent_today(connection: sa.Connection, payer: str, now: float) -> Spending:
    day, elapsed = divmod(now, _DAY_SECONDS)
    account = _own_account(payer)
    rows = _TODAY.all(connection, day=int(day), payers=[_EVERYONE, account])
    spent = {row.payer: Usage(**{name: getattr(row, name) for name in _COUNTS}) for row in rows}
    own = spent.get(account) if account else None
    return Spending(total=spent.get(_EVERYONE), own=own, seconds_left_today=_DAY_SECONDS - elapsed)


def _own_account(payer: str) -> str:
    return payer.removeprefix(PUBLIC) or payer


def _add(connection: sa.Connection, request: SpendRequest, now: float) -> None:
    sums: defaultdict[str, Usage] = defaultdict(Usage)
    for payer, usage in request.usage.items():
        for account in {_own_account(payer), PUBLIC if payer.startswith(PUBLIC) else _EVERYONE, _EVERYONE}:
            add_usage(sums[account], usage)
    adding = insert(connection, spending)
    adding = adding.on_conflict_do_update(
        index_elements=["day", "payer"], set_={name: spending.c[name] + adding.excluded[name] for name in _COUNTS}
    )
    # In one order, so that two replicas cannot deadlock.
    rows = [
        {"day": int(now // _DAY_SECONDS), "payer": payer, **{name: getattr(sums[payer], name) for name in _COUNTS}}
        for payer in sorted(sums)
    ]
    if rows:
        connection.execute(adding, rows)
