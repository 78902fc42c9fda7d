"""Partitions, each holding one kind of entry for one scope. A search reads only those that `in_scope` returns."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from typing import Self

import sqlalchemy as sa

from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.memory_sleep.tables import partitions
from kibitz.shared.platform.database.prepared import Prepared, bound, one_of

MESSAGE, MEMORY, SENTIMENT = KINDS = ("message", "memory", "sentiment")

_IN_SCOPE = Prepared(
    sa.select(partitions)
    .filter_by(**bound("owner", "agent"))
    .where(one_of(partitions.c.channel, "channels"))
    .order_by(partitions.c.id)
)
_WITH_ID = Prepared(sa.select(partitions).filter_by(**bound("id")))
_IDENTITY = bound("owner", "agent", "channel", "kind")
_LOCK = Prepared.inserting(
    partitions,
    lambda insert: (
        insert.values(_IDENTITY)
        .on_conflict_do_update(index_elements=list(_IDENTITY), set_={"version": partitions.c.version})
        .returning(partitions.c.id)
    ),
)


@dataclass(frozen=True, slots=True)
class MemoryScope:
    """A channel, or all of one person's private chats with an agent."""

    agent: str
    owner: str = ""
    channel: str = ""

    @classmethod
    def of(cls, room: Room) -> Self:
        return cls(room.agent, owner=room.owner) if room.owner else cls(room.agent, channel=room.name)

    def matches(self) -> sa.ColumnElement[bool]:
        return sa.and_(*(partitions.c[name] == value for name, value in asdict(self).items()))


@dataclass(frozen=True, slots=True)
class Partition:
    id: int
    agent: str
    owner: str
    channel: str
    kind: str
    version: int
    newest_id: int
    embedded_up_to: int
    encoder: str


def of_memories(connection: sa.Connection, agent: str) -> list[Partition]:
    """The agent's partitions of memories and sentiments."""
    query = sa.select(partitions).where(partitions.c.agent == agent, partitions.c.kind != MESSAGE)
    return [Partition(*row) for row in connection.execute(query.order_by(partitions.c.id))]


def in_scope(connection: sa.Connection, scope: MemoryScope, shared_channels: Collection[str]) -> list[Partition]:
    """The partitions that a reply in that scope may recall from."""
    channels = [scope.channel, *shared_channels] if scope.channel else [""]
    rows = _IN_SCOPE.all(connection, owner=scope.owner, agent=scope.agent, channels=channels)
    return [Partition(*row) for row in rows]


def with_id(connection: sa.Connection, partition_id: int) -> Partition | None:
    row = _WITH_ID.first(connection, id=partition_id)
    return Partition(*row) if row else None


def lock(connection: sa.Connection, scope: MemoryScope, kind: str = MESSAGE) -> int:
    """Makes the partition if it is new. Every writer first locks its scope's messages, so ids commit in order."""
    return int(_LOCK.scalar(connection, owner=scope.owner, agent=scope.agent, channel=scope.channel, kind=kind))
