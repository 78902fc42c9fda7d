"""Trust levels, which decide whose statement may overwrite whose."""

from enum import IntEnum

from kibitz.memory_sleep.store.entries import MemoryEntry
from kibitz.shared.agents.manifest_keys import MemorySpec
from kibitz.shared.language.text import words


class Trust(IntEnum):
    STRANGER = 0
    KNOWN = 1
    OWNER = 2


def trust_in(entry: MemoryEntry, spec: MemorySpec) -> Trust:
    if entry.from_tool:
        return Trust.KNOWN
    if entry.user_id in spec.owners:
        return Trust.OWNER
    return Trust.KNOWN if entry.user_id in spec.known_users else Trust.STRANGER


def same_author(one: MemoryEntry, other: MemoryEntry) -> bool:
    return (one.user_id, one.from_tool) == (other.user_id, other.from_tool)


def share_a_subject(one: MemoryEntry, other: MemoryEntry) -> bool:
    """Two people who each say "I" cannot contradict each other. One who names the other can."""
    if one.user_id == other.user_id or not (one.personal or other.personal):
        return True
    own, hearsay = (one, other) if one.personal else (other, one)
    return not hearsay.personal and not set(words(own.speaker_name)[:1]).isdisjoint(words(hearsay.text))


def may_overwrite(new: MemoryEntry, old: MemoryEntry, spec: MemorySpec) -> bool:
    """Of two that share a subject. What is said of a person is theirs to change, and theirs alone if they said it."""
    if same_author(new, old):
        return True
    return not old.personal and (new.personal or trust_in(new, spec) >= max(trust_in(old, spec), Trust.KNOWN))
