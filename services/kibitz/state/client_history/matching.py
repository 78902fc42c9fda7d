"""Finds the stored turn that a client's history continues."""

from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from kibitz.contracts.v1.client_history_pb2 import ClientHistory, ExchangeDigest
from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.shared.platform.database.prepared import Prepared
from kibitz.shared.platform.errors import InvalidInputError, NotFoundError
from kibitz.state.tables import exchanges, rooms


def _same(*columns: str) -> list[sa.ColumnElement[bool]]:
    return [exchanges.c[column] == sa.bindparam(column) for column in columns]


_NEWEST = (
    sa.select(*exchanges.c["turn_id", "opening_turn_id", "is_last"], *rooms.c["agent", "owner", "name"])
    .join_from(exchanges, rooms, rooms.c.id == exchanges.c.room_id)
    .order_by(exchanges.c.created_at.desc())
    .limit(1)
)
_SAME_EXCHANGE = Prepared(_NEWEST.where(*_same("said", "reply")))
# Likeliest first: with the same system message or any, the last turn of its room or not.
_SAME_HISTORY = [
    (_NEWEST.where(*_same("asked", "reply", *caller), exchanges.c.is_last == is_last), is_last)
    for caller in (["caller"], [])
    for is_last in (True, False)
]
_LOOKING = [Prepared(query) for query, _ in _SAME_HISTORY]
_CLAIMING = [
    Prepared(query.with_for_update(of=exchanges, skip_locked=True) if is_last else query)
    for query, is_last in _SAME_HISTORY
]
_TWO_ROOMS = [
    Prepared(sa.select(exchanges.c.room_id).where(*_same("asked", "reply", *caller)).limit(2))
    for caller in (["caller"], [])
]
_this = exchanges.c.turn_id == sa.bindparam("turn_id")
_BY_ID = Prepared(_NEWEST.add_columns(exchanges.c.reply).where(_this))
_its_room = sa.select(exchanges.c.room_id).where(_this).scalar_subquery()
_LOCK_ROOM = Prepared(sa.select(rooms.c.id).where(rooms.c.id == _its_room).with_for_update())
_RETRY_SECONDS = 900


@dataclass(frozen=True)
class HistoryMatch:
    turn_id: str
    room: Room
    opening_turn_id: str
    is_last: bool
    is_whole: bool
    """The record holds the very history that was sent."""
    unread: int
    """How many messages the client has after it."""
    is_ambiguous: bool = False
    """Several anonymous chats have this history, and nothing says whose the request is."""

    @property
    def continues(self) -> bool:
        return self.is_whole and self.is_last and not self.is_ambiguous


def find_match(connection: sa.Connection, incoming: ClientHistory, *, claiming: bool = False) -> HistoryMatch | None:
    """With `claiming`, two transactions never get the same last turn."""
    if incoming.previous_turn_id:
        return _named_turn(connection, incoming, claiming)
    for exchange in incoming.earlier:
        for query in _CLAIMING if claiming else _LOOKING:
            if row := query.first(connection, asked=exchange.asked, reply=exchange.reply, caller=incoming.caller):
                match = _match(row, exchange, is_whole=not exchange.followed_by)
                return replace(match, is_ambiguous=_is_ambiguous(connection, incoming, exchange))
        # One exchange is too little to tell a stranger's chat from one's own.
        if _is_named(incoming):
            row = _SAME_EXCHANGE.first(connection, said=exchange.said, reply=exchange.reply)
            if row and (incoming.names_chat or row.is_last):
                return _match(row, exchange, is_whole=False)
    return None


def _named_turn(connection: sa.Connection, incoming: ClientHistory, claiming: bool) -> HistoryMatch:
    if claiming and connection.dialect.name != "sqlite":
        # An erasure waits for this too, and so finds the room that a branch makes.
        _LOCK_ROOM.all(connection, turn_id=incoming.previous_turn_id)
    row = _BY_ID.first(connection, turn_id=incoming.previous_turn_id)
    if row is None:
        raise NotFoundError("The previous response has been deleted. Start a new conversation.")
    if row.reply is None:
        raise InvalidInputError(
            "The previous response is still being written, failed or was cancelled. Go on from one that has a reply."
        )
    return _match(row, ExchangeDigest(followed_by=len(incoming.history)), is_whole=not incoming.history)


def asked_before(connection: sa.Connection, incoming: ClientHistory, now: float) -> str | None:
    same = _NEWEST.where(
        exchanges.c.asked == incoming.newest.asked,
        exchanges.c.caller == incoming.caller,
        exchanges.c.is_last,
        exchanges.c.created_at > now - _RETRY_SECONDS,
    )
    newest = connection.scalars(same.limit(2)).all()
    return newest[0] if newest and (len(newest) == 1 or _is_named(incoming)) else None


def _is_named(incoming: ClientHistory) -> bool:
    return incoming.names_user or incoming.names_chat


def _is_ambiguous(connection: sa.Connection, incoming: ClientHistory, exchange: ExchangeDigest) -> bool:
    for query in () if _is_named(incoming) else _TWO_ROOMS:
        if rows := query.all(connection, asked=exchange.asked, reply=exchange.reply, caller=incoming.caller):
            return len({row.room_id for row in rows}) > 1
    return False


def _match(row: Any, exchange: ExchangeDigest, is_whole: bool) -> HistoryMatch:
    room = Room(agent=row.agent, owner=row.owner, name=row.name)
    return HistoryMatch(row.turn_id, room, row.opening_turn_id, bool(row.is_last), is_whole, exchange.followed_by)
