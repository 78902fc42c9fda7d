"""Lasting constraints, kept as memories with no model."""

from collections.abc import Collection
from dataclasses import replace

import sqlalchemy as sa

from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_NOT, Constraint
from kibitz.contracts.stored.v1.memory_pb2 import MEMORY_MODE_OFF
from kibitz.memory_sleep import tables
from kibitz.memory_sleep.store import entries, people
from kibitz.memory_sleep.store.entries import Entry
from kibitz.memory_sleep.store.partitions import MEMORY, Place
from kibitz.memory_sleep.vocabulary import vocabulary
from kibitz.shared.language.text import fold

# This is read inside a transaction, which turns wait for.
_CHARACTERS_READ = 2000


def current(connection: sa.Connection, place: Place, users: Collection[str]) -> list[Entry]:
    """Oldest first."""
    found = _stored(connection, place, users)
    persons = people.look_up(connection, (each.user_id for each in found)) if found else {}
    return [each for each in found if persons[each.user_id].mode != MEMORY_MODE_OFF]


def constraint_of(entry: Entry) -> Constraint:
    return Constraint.FromString(entry.preference or b"")


def keep(connection: sa.Connection, message: Entry, constraint: Constraint, language: str) -> None:
    if not _takes_back(message, constraint, language):
        settle(connection, made_from(message, constraint, language))


def made_from(origin: Entry, constraint: Constraint, language: str) -> Entry:
    wording = vocabulary(language).preference
    new = Entry(
        origin.place,
        MEMORY,
        origin.user_id,
        origin.speaker_name,
        wording["unwanted" if constraint.operator == OPERATOR_NOT else "wanted"].format(constraint=constraint),
        origin.said_at,
        origin.sources,
    )
    return as_preference(new, constraint)


def take_back(connection: sa.Connection, message: Entry, language: str) -> None:
    """Drops the preferences that the message says are over."""
    if message.personal and vocabulary(language).is_negated(message.text[:_CHARACTERS_READ]):
        for old in _stored(connection, message.place, [message.user_id]):
            if old.said_at <= message.said_at and _takes_back(message, constraint_of(old), language):
                entries.supersede(connection, old, by=message)


def _takes_back(message: Entry, constraint: Constraint, language: str) -> bool:
    text = message.text[:_CHARACTERS_READ]
    return vocabulary(language).takes_back(text, constraint.value, constraint.operator == OPERATOR_NOT)


def as_preference(memory: Entry, constraint: Constraint) -> Entry:
    return replace(memory, topic=fold(constraint.value), preference=constraint.SerializeToString())


def settle(connection: sa.Connection, new: Entry) -> Entry:
    """Of two preferences about one value, the one said later holds. Gives that one."""
    for old in _stored(connection, new.place, [new.user_id]):
        if old.topic != new.topic:
            continue
        before, after = constraint_of(old), constraint_of(new)
        if (before.operator, before.strength) == (after.operator, after.strength):
            entries.merge(connection, old, new)
            return old
        if old.said_at > new.said_at:
            entries.supersede(connection, new, by=old)
            return old
        entries.supersede(connection, old, by=new)
    return entries.add(connection, new)


def _stored(connection: sa.Connection, place: Place, users: Collection[str]) -> list[Entry]:
    theirs = tables.entries.c.user_id.in_(list(users)), tables.entries.c.preference.is_not(None)
    return entries.find(connection, place.matches(), tables.shelves.c.kind == MEMORY, *theirs)
