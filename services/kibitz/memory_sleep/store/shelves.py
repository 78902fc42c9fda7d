"""Where entries are kept. Every search starts from a list of shelves, so this is where its scope is settled."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import sqlalchemy as sa

from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.memory_sleep.tables import shelves
from kibitz.shared.database import insert

MESSAGE, MEMORY, SENTIMENT = KINDS = ("message", "memory", "sentiment")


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
    return find(connection, place.matches(shared_channels))


def lock(connection: sa.Connection, place: Place, kind: str = MESSAGE) -> int:
    """Makes the shelf if it is new. Whoever writes in a place first locks its messages, so ids commit in order."""
    identity = {"owner": place.owner, "agent": place.agent, "channel": place.channel, "kind": kind}
    locking = insert(connection, shelves).on_conflict_do_update(index_elements=list(identity), set_={"kind": kind})
    return int(connection.execute(locking.returning(shelves.c.id), identity).scalar_one())
