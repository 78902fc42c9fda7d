"""Listings of turns and of a person's chats, the size of the queue, and the storage check."""

from typing import Any

import sqlalchemy as sa
from google.protobuf.empty_pb2 import Empty

from kibitz.contracts.v1 import overview_pb2 as contract
from kibitz.contracts.v1.overview_rpc import OverviewServicer
from kibitz.contracts.v1.state_pb2 import ListTurnsRequest, RecordedTurn
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_CANCELLED, TURN_STATUS_FAILED, TURN_STATUS_REPLIED, Room
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.agents.turns.submission import check_name, retry_id_of
from kibitz.state.accounts.spending import spent_on
from kibitz.state.health import StorageCheck
from kibitz.state.outcomes.ratings import ratings_of
from kibitz.state.rooms.messages import Row
from kibitz.state.rooms.store import is_room
from kibitz.state.tables import conversations, messages, rooms, steps, turn_outcomes, turns
from kibitz.state.turns.lifecycle import STATUSES, get_turn

MAX_LISTED = 500
_OPENING_CHARACTERS = 200
_Turns = sa.Select[*tuple[Any, ...]]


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


def list_turns(connection: sa.Connection, request: ListTurnsRequest) -> list[RecordedTurn]:
    scope = is_room(request.room) if request.HasField("room") else rooms.c.agent == request.agent
    within = connection.scalars(sa.select(conversations.c.id).join(rooms).where(scope).limit(2)).all()
    if len(within) == 1:  # Then an index has the turns in order.
        scope = turns.c.conversation_id == within[0]
    replied = (
        sa.select(turns.c.id)
        .select_from(turns.join(conversations).join(rooms))
        .where(scope, turns.c.status == "replied")
        .limit(_at_most(request.limit))
    )
    if request.HasField("after_id"):
        after = connection.scalar(sa.select(turns.c.message_id).where(turns.c.id == request.after_id)) or 0
        ids = list(connection.scalars(replied.where(turns.c.message_id > after).order_by(turns.c.message_id)))
    else:
        ids = list(connection.scalars(replied.order_by(turns.c.message_id.desc())))[::-1]

    listed = {turn_id: RecordedTurn(turn=get_turn(connection, turn_id)) for turn_id in ids}
    if request.HasField("step_prefix"):
        prefixed = steps.c.name.startswith(request.step_prefix, autoescape=True)
        for step in connection.execute(sa.select(steps).where(steps.c.turn_id.in_(ids), prefixed)):
            listed[step.turn_id].steps[step.name] = step.result
    return list(listed.values())


def _find_turns(connection: sa.Connection, request: contract.FindTurnsRequest) -> list[contract.FoundTurn]:
    query = (
        sa.select(turns.c.id, turns.c.ended_at)
        .select_from(turns.join(messages, messages.c.id == turns.c.message_id).join(rooms))
        .where(sa.or_(messages.c.addressed, sa.exists().where(turn_outcomes.c.turn_id == turns.c.id)))
        .order_by(turns.c.message_id.desc(), turns.c.created_at.desc())
        .limit(_at_most(request.limit))
    )
    if request.agent:
        query = query.where(rooms.c.agent == request.agent)
    if request.status:
        query = query.where(turns.c.status.in_([name for name, each in STATUSES.items() if each == request.status]))
    if request.HasField("room"):
        query = query.where(is_room(request.room))
    if request.id_prefix:
        # Ids are hex, and a range can use their index.
        query = query.where(turns.c.id >= request.id_prefix, turns.c.id < request.id_prefix + "g")
    if request.agent and request.status in (0, TURN_STATUS_REPLIED):
        rows = _by_their_end(connection, query, request)
    else:
        rows = _page(connection, query, request.before_id)
    retries = sa.select(turns.c.id).where(turns.c.id.in_([retry_id_of(row.id) for row in rows]))
    stored = set(connection.scalars(retries))
    rated = ratings_of(connection, [row.id for row in rows])
    found = {row.id: get_turn(connection, row.id) for row in rows}
    unreplied = [each.id for each in found.values() if each.status in (TURN_STATUS_CANCELLED, TURN_STATUS_FAILED)]
    for turn_id, usage in spent_on(connection, unreplied).items():
        found[turn_id].outcome.usage.CopyFrom(usage)
    return [
        contract.FoundTurn(
            turn=found[row.id],
            ended_at=row.ended_at,
            ratings=rated[row.id],
            retry_id=retry_id_of(row.id) if retry_id_of(row.id) in stored else "",
        )
        for row in rows
    ]


def _page(connection: sa.Connection, query: _Turns, before_id: str) -> list[Row]:
    if before_id:
        position = turns.c["message_id", "created_at"]
        before = connection.execute(sa.select(*position).where(turns.c.id == before_id)).one_or_none()
        query = query.where(sa.tuple_(*position) < tuple(before or (0, 0)))
    return list(connection.execute(query))


def _by_their_end(connection: sa.Connection, query: _Turns, request: contract.FindTurnsRequest) -> list[Row]:
    """After the pending ones. Only `turn_outcomes` has an agent's turns in an index."""
    ends = turn_outcomes.alias()
    position = ends.c["ended_at", "id"]
    ended = query.join(ends, ends.c.turn_id == turns.c.id).filter_by(agent=request.agent)
    ended = ended.order_by(None).order_by(*(each.desc() for each in position))
    if before := connection.execute(sa.select(*position).filter_by(turn_id=request.before_id)).first():
        older = sa.tuple_(*position) < tuple(before), ends.c.ended_at <= before.ended_at
        return list(connection.execute(ended.where(*older)))
    pending = _page(connection, query.where(turns.c.status == "pending"), request.before_id)
    return [*pending, *connection.execute(ended)][: _at_most(request.limit)]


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
