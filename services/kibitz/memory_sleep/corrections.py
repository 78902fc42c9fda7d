"""What a corrected memory becomes."""

from collections.abc import Sequence
from dataclasses import replace

import sqlalchemy as sa

from kibitz.contracts.stored.v1.command_pb2 import VERB_AVOID, VERB_REQUIRE, Command
from kibitz.contracts.stored.v1.dialogue_state_pb2 import Constraint
from kibitz.memory_sleep.store import deletion as forgetting
from kibitz.memory_sleep.store import entries, preferences
from kibitz.memory_sleep.store import partitions as shelves
from kibitz.memory_sleep.store.entries import Entry
from kibitz.memory_sleep.store.partitions import MEMORY
from kibitz.memory_sleep.vocabulary import vocabulary
from kibitz.shared.agents.turns.commands import CONSTRAINING, constraint_of
from kibitz.shared.language.text import fold


def with_preferences(new: Entry, read: Sequence[Command], old: Sequence[Entry], language: str) -> list[Entry]:
    """The new words first. They go on shaping offers by every preference that they state."""
    wording = vocabulary(language)
    ended = {each.topic for each in old if each.preference} if wording.tells_of_a_change(new.text) else set()

    def is_stated(command: Command) -> bool:
        """A correction is often terse, and then no "I" shows the reader that it lasts."""
        if command.verb == VERB_AVOID:
            # "Not vegan anymore" asks for no meat.
            return command.lasting or fold(command.value) not in ended
        return command.lasting or (command.verb == VERB_REQUIRE and not wording.is_about_oneself(new.text))

    stated = [constraint_of(each) for each in read if each.verb in CONSTRAINING and each.key and is_stated(each)]
    for constraint in stated:
        constraint.MergeFrom(Constraint(lasting=True, speaker=new.user_id, speaker_name=new.speaker_name))
        constraint.source_message_id = new.sources[-1].message_id
    if len(stated) == 1:
        return [preferences.as_preference(replace(new, kind=MEMORY), stated[0])]
    return [new, *(preferences.made_from(new, each, language) for each in stated)]


def put_in_place(connection: sa.Connection, old: Sequence[Entry], new: Sequence[Entry]) -> list[Entry]:
    forgetting.drop(connection, old)
    entries.outdate(connection, {source for each in old for source in each.sources})
    shelves.lock(connection, new[0].place)
    return [preferences.settle(connection, each) if each.preference else entries.add(connection, each) for each in new]
