"""Views across rooms: recent turns, the queue, and a person's chats."""

import sqlalchemy as sa
from google.protobuf.empty_pb2 import Empty

from kibitz.contracts.v1 import overview_pb2 as contract
from kibitz.contracts.v1.overview_rpc import OverviewServicer
from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.agents.turns.submission import check_name, retry_id_of
from kibitz.state.health import StorageCheck
from kibitz.state.rooms.store import named
from kibitz.state.tables import messages, rooms, turns
from kibitz.state.turns.lifecycle import STATUSES, get_turn

MAX_LISTED = 500
_OPENING_CHARACTERS = 200


class OverviewService(OverviewServicer):
    def __init__(self, runtime: Runtime) -> None:
        self._read = runtime.database.read
        self._now = runtime.clock
        self._limit = runtime.settings.max_pending_turns
        self._storage = StorageCheck(runtime.database)

    async def find_turns(self, request: contract.FindTurnsRequest) -> contract.FoundTurns:
        return contract.FoundTurns(turns=await self._read(lambda db: _find_turns(db, request)))

    async def get_queue(self, request: Empty) -> contract.Queue:
        now = self._now()
        counts = sa.select(
            sa.func.count(), sa.func.count().filter(turns.c.leased_until > now), sa.func.min(turns.c.created_at)
        ).where(turns.c.status == "pending")
        pending, running, oldest = await self._read(lambda db: db.execute(counts).one())
        age = max(0, now - (oldest or now))
        return contract.Queue(waiting=pending - running, running=running, oldest_seconds=age, limit=self._limit)

    async def check_storage(self, request: Empty) -> Empty:
        await self._storage.check()
        return Empty()

    async def list_chats(self, request: contract.ListChatsRequest) -> contract.ChatList:
        check_name("user", request.user)
        return contract.ChatList(chats=await self._read(lambda db: _list_chats(db, request)))


def _at_most(limit: int) -> int:
    return limit if 0 < limit < MAX_LISTED else MAX_LISTED


def _find_turns(connection: sa.Connection, request: contract.FindTurnsRequest) -> list[contract.FoundTurn]:
    query = (
        sa.select(turns.c.id, turns.c.ended_at)
        .select_from(turns.join(messages, messages.c.id == turns.c.message_id).join(rooms))
        .where(messages.c.addressed)
        .order_by(turns.c.message_id.desc(), turns.c.created_at.desc())
        .limit(_at_most(request.limit))
    )
    if request.agent:
        query = query.where(rooms.c.agent == request.agent)
    if request.status:
        query = query.where(turns.c.status.in_([name for name, each in STATUSES.items() if each == request.status]))
    if request.HasField("room"):
        query = query.where(named(request.room))
    if request.id_prefix:
        # Ids are hex, and a range can use their index.
        query = query.where(turns.c.id >= request.id_prefix, turns.c.id < request.id_prefix + "g")
    if request.before_id:
        place = turns.c["message_id", "created_at"]
        before = connection.execute(sa.select(*place).where(turns.c.id == request.before_id)).one_or_none()
        query = query.where(sa.tuple_(*place) < tuple(before or (0, 0)))
    rows = connection.execute(query).all()
    retries = sa.select(turns.c.id).where(turns.c.id.in_([retry_id_of(row.id) for row in rows]))
    stored = set(connection.scalars(retries))
    return [
        contract.FoundTurn(
            turn=get_turn(connection, row.id),
            ended_at=row.ended_at,
            retry_id=retry_id_of(row.id) if retry_id_of(row.id) in stored else "",
        )
        for row in rows
    ]


def _list_chats(connection: sa.Connection, request: contract.ListChatsRequest) -> list[contract.Chat]:
    said = sa.select(messages).where(messages.c.room_id == rooms.c.id, messages.c.role == "user").limit(1)
    opening = said.with_only_columns(sa.func.substr(messages.c.text, 1, _OPENING_CHARACTERS))
    last_at = said.with_only_columns(messages.c.sent_at).order_by(messages.c.number.desc()).scalar_subquery()
    query = (
        sa.select(rooms.c.agent, rooms.c.name, opening.order_by(messages.c.number).scalar_subquery(), last_at)
        .where(rooms.c.owner == request.user, last_at.is_not(None))
        .order_by(last_at.desc())
        .limit(_at_most(request.limit))
    )
    if request.agent:
        query = query.where(rooms.c.agent == request.agent)
    return [
        contract.Chat(room=Room(agent=agent, owner=request.user, name=name), opening=text, last_at=sent_at)
        for agent, name, text, sent_at in connection.execute(query)
    ]
