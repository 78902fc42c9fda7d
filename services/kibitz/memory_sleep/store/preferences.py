"""Lasting constraints, kept as memories with no model."""

from collections.abc import Collection
from dataclasses import replace

import sqlalchemy as sa

from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_NOT, Constraint
from kibitz.memory_sleep import tables
from kibitz.memory_sleep.analyzer import analyzer_for
from kibitz.memory_sleep.store import entries
from kibitz.memory_sleep.store.entries import MemoryEntry
from kibitz.memory_sleep.store.partitions import MEMORY, MemoryScope
from kibitz.shared.language.text import fold

# This is read inside a transaction, which turns wait for.
_CHARACTERS_READ = 2000


def current(connection: sa.Connection, scope: MemoryScope, users: Collection[str]) -> list[MemoryEntry]:
    """Oldest first."""
    return entries.recallable(connection, _stored(connection, scope, users))


def constraint_of(entry: MemoryEntry) -> Constraint:
    return Constraint.FromString(entry.preference or b"")


def keep(connection: sa.Connection, message: MemoryEntry, constraint: Constraint, language: str) -> None:
    if not _takes_back(message, constraint, language):
        settle(connection, made_from(message, constraint, language))


def stored_text(constraint: Constraint, language: str) -> str:
    templates = analyzer_for(language).preference
    return templates["unwanted" if constraint.operator == OPERATOR_NOT else "wanted"].format(constraint=constraint)


def made_from(origin: MemoryEntry, constraint: Constraint, language: str) -> MemoryEntry:
    new = MemoryEntry(
        origin.scope,
        MEMORY,
        origin.user_id,
        origin.speaker_name,
        stored_text(constraint, language),
        origin.said_at,
        origin.sources,
    )
    return as_preference(new, constraint)


def take_back(connection: sa.Connection, message: MemoryEntry, language: str) -> None:
    """Drops the preferences that the message says are over."""
    if message.personal and analyzer_for(language).is_negated(message.text[:_CHARACTERS_READ]):
        for old in _stored(connection, message.scope, [message.user_id]):
            if old.said_at <= message.said_at and _takes_back(message, constraint_of(old), language):
                entries.supersede(connection, old, by=message)


def _takes_back(message: MemoryEntry, constraint: Constraint, language: str) -> bool:
    text = message.text[:_CHARACTERS_READ]
    return analyzer_for(language).takes_back(text, constraint.value, constraint.operator == OPERATOR_NOT)


def as_preference(memory: MemoryEntry, constraint: Constraint) -> MemoryEntry:
    return replace(memory, topic=fold(constraint.value), preference=constraint.SerializeToString())


def settle(connection: sa.Connection, new: MemoryEntry) -> MemoryEntry:
    """Of two preferences about one value, the one said later holds. Returns that one."""
    for old in _stored(connection, new.scope, [new.user_id]):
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


def _stored(connection: sa.Connection, scope: MemoryScope, users: Collection[str]) -> list[MemoryEntry]:
    theirs = tables.entries.c.user_id.in_(list(users)), tables.entries.c.preference.is_not(None)
    return entries.find(connection, scope.matches(), tables.partitions.c.kind == MEMORY, *theirs)
