"""Where entries are kept. Every search starts from a list of shelves, so this is where its scope is settled."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import sqlalchemy as sa

from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.memory_sleep.tables import shelves
from kibitz.shared.platform.database.prepared import Prepared, bound, one_of

MESSAGE, MEMORY, SENTIMENT = KINDS = ("message", "memory", "sentiment")

_IN_SCOPE = Prepared(
    sa.select(shelves)
    .filter_by(**bound("owner", "agent"))
    .where(one_of(shelves.c.channel, "channels"))
    .order_by(shelves.c.id)
)
_WITH_ID = Prepared(sa.select(shelves).filter_by(**bound("id")))
_IDENTITY = bound("owner", "agent", "channel", "kind")
_LOCK = Prepared.inserting(
    shelves,
    lambda insert: (
        insert.values(_IDENTITY)
        .on_conflict_do_update(index_elements=list(_IDENTITY), set_={"version": shelves.c.version})
        .returning(shelves.c.id)
    ),
)


@dataclass(frozen=True, slots=True)
class Place:
    """A channel, or all of one person's private chats with an agent."""

    agent: str
    owner: str = ""
    channel: str = ""

    @classmethod
    def of(cls, room: Room) -> Self:
        return cls(room.agent, owner=room.owner) if room.owner else cls(room.agent, channel=room.name)

    def matches(self, also_channels: Collection[str] = ()) -> sa.ColumnElement[bool]:
        channels = [self.channel, *also_channels] if self.channel else [""]
        return sa.and_(shelves.c.owner == self.owner, shelves.c.agent == self.agent, shelves.c.channel.in_(channels))


@dataclass(frozen=True, slots=True)
class Shelf:
    id: int
    agent: str
    owner: str
    channel: str
    kind: str
    version: int
    newest_id: int
    embedded_up_to: int
    encoder: str

    @property
    def place(self) -> Place:
        return Place(self.agent, self.owner, self.channel)


def find(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Shelf]:
    return [Shelf(*row) for row in connection.execute(sa.select(shelves).where(*conditions).order_by(shelves.c.id))]


def in_scope(connection: sa.Connection, place: Place, shared_channels: Collection[str]) -> list[Shelf]:
    """What a reply in that place may remember."""
    channels = [place.channel, *shared_channels] if place.channel else [""]
    return [Shelf(*row) for row in _IN_SCOPE.all(connection, owner=place.owner, agent=place.agent, channels=channels)]


def with_id(connection: sa.Connection, shelf_id: int) -> Shelf | None:
    row = _WITH_ID.first(connection, id=shelf_id)
    return Shelf(*row) if row else None


def lock(connection: sa.Connection, place: Place, kind: str = MESSAGE) -> int:
    """Makes the shelf if it is new. Whoever writes in a place first locks its messages, so ids commit in order."""
    return int(_LOCK.scalar(connection, owner=place.owner, agent=place.agent, channel=place.channel, kind=kind))
