"""Deletes a person's entries, single entries, or messages past an age."""

from collections.abc import Sequence

import sqlalchemy as sa

from kibitz.contracts.stored.v1.memory_pb2 import MEMORY_MODE_OFF, MEMORY_MODE_ON
from kibitz.memory_sleep import tables
from kibitz.memory_sleep.store import entries, people, recalls
from kibitz.memory_sleep.store.entries import MemoryEntry
from kibitz.memory_sleep.store.partitions import MESSAGE
from kibitz.memory_sleep.store.people import Person
from kibitz.memory_sleep.tables import changes, partitions


def erase(connection: sa.Connection, user: str, epoch: int) -> None:
    """A repeat does nothing, so it spares what the person has said since."""
    people.lock_for_erasing(connection)
    person = people.get(connection, user)
    if person.epoch >= epoch:
        return
    # Consent ends here, and a refusal does not.
    people.put(connection, user, Person(epoch, MEMORY_MODE_OFF if person.mode == MEMORY_MODE_OFF else MEMORY_MODE_ON))
    in_channels = entries.find(connection, tables.entries.c.user_id == user, partitions.c.owner == "")
    recalls.retract(connection, in_channels, with_names=True)
    recalls.retract_unrecorded(connection, in_channels, with_names=True)
    entries.remove(connection, tables.entries.c.user_id == user)
    connection.execute(partitions.delete().where(partitions.c.owner == user))
    drop_changes(connection, user)


def forget(connection: sa.Connection, gone: Sequence[MemoryEntry], kept: Sequence[str]) -> None:
    """`kept` is what their messages said that stays."""
    people.lock_for_erasing(connection)
    recalls.retract(connection, gone, kept)
    recalls.retract_unrecorded(connection, gone, kept)
    drop(connection, gone)


def drop(connection: sa.Connection, gone: Sequence[MemoryEntry]) -> None:
    entries.remove(connection, tables.entries.c.id.in_([each.id for each in gone]))
    for user in {each.user_id for each in gone}:
        drop_changes(connection, user)


def drop_changes(connection: sa.Connection, user: str) -> None:
    """The report of the last sleep quotes memories."""
    connection.execute(changes.delete().where(changes.c.user_id == user))


def expire(connection: sa.Connection, agent: str, sent_before: float) -> None:
    people.lock_for_erasing(connection)
    of_agent = sa.select(partitions.c.id).where(partitions.c.agent == agent, partitions.c.kind == MESSAGE)
    old = tables.entries.c.partition_id.in_(of_agent), tables.entries.c.said_at < sent_before
    recalls.retract(connection, entries.find(connection, *old))
    entries.remove(connection, *old)
