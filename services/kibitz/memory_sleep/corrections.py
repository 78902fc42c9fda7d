"""Builds and stores the entries that replace a memory which its person corrected."""

from collections.abc import Sequence
from dataclasses import replace

import sqlalchemy as sa

from kibitz.contracts.stored.v1.command_pb2 import VERB_AVOID, VERB_REQUIRE, Command
from kibitz.contracts.stored.v1.dialogue_state_pb2 import Constraint
from kibitz.memory_sleep.analyzer import analyzer_for
from kibitz.memory_sleep.store import deletion, entries, partitions, preferences
from kibitz.memory_sleep.store.entries import MemoryEntry
from kibitz.memory_sleep.store.partitions import MEMORY
from kibitz.shared.agents.turns.commands import CONSTRAINING, constraint_of
from kibitz.shared.language.text import fold


def with_preferences(
    new: MemoryEntry, read: Sequence[Command], old: Sequence[MemoryEntry], language: str
) -> list[MemoryEntry]:
    """The corrected memory, followed by an entry for each lasting preference that its text states."""
    analyzer = analyzer_for(language)
    ended = {each.topic for each in old if each.preference} if analyzer.tells_of_a_change(new.text) else set()

    def is_stated(command: Command) -> bool:
        """A correction is often terse, and then no "I" shows the reader that it lasts."""
        if command.verb == VERB_AVOID:
            # "Not vegan anymore" asks for no meat.
            return command.lasting or fold(command.value) not in ended
        return command.lasting or (command.verb == VERB_REQUIRE and not analyzer.is_about_oneself(new.text))

    stated = [constraint_of(each) for each in read if each.verb in CONSTRAINING and each.key and is_stated(each)]
    for constraint in stated:
        constraint.MergeFrom(Constraint(lasting=True, speaker=new.user_id, speaker_name=new.speaker_name))
        constraint.source_message_id = new.sources[-1].message_id
    if len(stated) == 1:
        return [preferences.as_preference(replace(new, kind=MEMORY), stated[0])]
    return [new, *(preferences.made_from(new, each, language) for each in stated)]


def replace_entries(
    connection: sa.Connection, old: Sequence[MemoryEntry], new: Sequence[MemoryEntry]
) -> list[MemoryEntry]:
    deletion.drop(connection, old)
    entries.outdate(connection, {source for each in old for source in each.sources})
    partitions.lock(connection, new[0].scope)
    return [preferences.settle(connection, each) if each.preference else entries.add(connection, each) for each in new]
