"""What a person can do with their own memory."""

from dataclasses import replace
from functools import partial

import sqlalchemy as sa

from kibitz.contracts.v1.archive_pb2 import BlankRequest, ListMessagesRequest, ListRoomsRequest
from kibitz.contracts.v1.archive_rpc import ArchiveClient
from kibitz.contracts.v1.common_pb2 import Constraint
from kibitz.contracts.v1.intent_pb2 import UnderstandRequest
from kibitz.contracts.v1.intent_rpc import IntentClient
from kibitz.contracts.v1.memory_sleep_pb2 import (
    Correction,
    ListMemoriesRequest,
    MemoryDeleted,
    MemoryRef,
    ModeChoice,
    PersonalMemory,
    RereadRequest,
)
from kibitz.memory_sleep import tables
from kibitz.memory_sleep.intake import Intake
from kibitz.memory_sleep.search.indexes import Indexes
from kibitz.memory_sleep.store import admission, entries, forgetting, people, preferences, shelves
from kibitz.memory_sleep.store.entries import Entry
from kibitz.memory_sleep.store.shelves import MEMORY, MESSAGE
from kibitz.shared.errors import InvalidInputError, NotFoundError
from kibitz.shared.language import words
from kibitz.shared.runtime import Runtime
from kibitz.shared.turns.commands import CONSTRAINING, constraint_of

_MOST_LISTED = 10_000


class Ownership:
    def __init__(self, runtime: Runtime, intake: Intake, indexes: Indexes) -> None:
        self._runtime = runtime
        self._database = runtime.database
        self._intake = intake
        self._indexes = indexes

    async def see(self, request: ListMemoriesRequest) -> PersonalMemory:
        await self._intake.catch_up(ListRoomsRequest(agent=request.agent, speaker=request.user))
        conditions = [tables.entries.c.user_id == request.user]
        conditions += [tables.shelves.c.agent == request.agent] if request.agent else []
        conditions += [] if request.containing else [tables.shelves.c.kind != MESSAGE]
        found = await self._database.read(lambda db: entries.find(db, *conditions, newest=_MOST_LISTED))
        if request.containing:
            wanted = set(words(request.containing))
            found = [each for each in found if wanted and wanted.issubset(words(each.text))]
        person = (await self._database.read(partial(people.look_up, users=[request.user])))[request.user]
        return PersonalMemory(memories=[each.recalled() for each in reversed(found)], mode=person.mode)

    async def correct(self, request: Correction) -> Entry:
        old = await self._database.read(partial(_own_entry, request.memory))
        if old.kind == MESSAGE:
            raise InvalidInputError("A message cannot be corrected, only forgotten.")
        now = self._runtime.clock()
        new = replace(old, text=request.text, said_at=now, from_tool=False, preference=None)
        if old.preference and (constraint := await self._preference_in(new)):
            new = preferences.as_preference(new, constraint)
        corrected = await self._database.transact(partial(_correct, request.memory, new))
        await self.after_deleting()
        return corrected

    async def forget(self, ref: MemoryRef) -> Entry:
        """The record goes first, so that after a failure the memory is there to be forgotten again."""
        entry = await self._database.read(partial(_own_entry, ref))
        async for rooms in self._intake.rooms(ListRoomsRequest(agent=entry.place.agent, speaker=ref.user)):
            for room in rooms:
                if ids := [source.message_id for source in entry.sources if source.room_id == room.id]:
                    await self._runtime.client(ArchiveClient).blank(BlankRequest(room=room.room, message_ids=ids))
        await self._database.transact(partial(forgetting.forget, user=ref.user, messages=entry.sources))
        await self.after_deleting()
        await self._database.purge()
        return entry

    async def reread(self, request: RereadRequest) -> None:
        archive, room, ids = self._runtime.client(ArchiveClient), request.room, request.message_ids
        agent = await self._runtime.agents.get(await self._runtime.agents.current(room.agent))
        found = await archive.list_rooms(ListRoomsRequest(agent=room.agent, owner=room.owner, names=[room.name]))
        for info in found.rooms:
            # After this, a reader that still holds the old words comes too late to store them.
            await self._intake.catch_up_on_room(info.id)
            page = await archive.list_messages(ListMessagesRequest(room_id=info.id, message_ids=ids))
            await self._database.transact(
                partial(admission.readmit, page=page, message_ids=ids, agent=agent, restored=request.restored_ids)
            )
            await self.after_deleting()

    async def set_mode(self, choice: ModeChoice) -> None:
        # What was said until now falls under the choice that held until now.
        await self._intake.catch_up(ListRoomsRequest(speaker=choice.user))
        await self._database.transact(partial(_set_mode, choice))

    async def erase(self, user: str, epoch: int) -> None:
        await self._database.transact(partial(forgetting.erase, user=user, epoch=epoch))
        await self.after_deleting()

    async def after_deleting(self) -> None:
        await self._indexes.drop_outdated()
        await self._runtime.bus.signal(MemoryDeleted())

    async def _preference_in(self, memory: Entry) -> Constraint | None:
        """A corrected preference goes on shaping offers if the new words state one."""
        request = UnderstandRequest(agent=await self._runtime.agents.current(memory.place.agent), text=memory.text)
        commands = (await self._runtime.client(IntentClient).understand(request)).commands
        stated = [constraint_of(each) for each in commands if each.verb in CONSTRAINING and each.key]
        if not stated:
            return None
        constraint = max(stated, key=lambda each: each.lasting)
        constraint.MergeFrom(Constraint(lasting=True, speaker=memory.user_id, speaker_name=memory.speaker_name))
        constraint.source_message_id = memory.sources[-1].message_id
        return constraint


def _own_entry(ref: MemoryRef, connection: sa.Connection) -> Entry:
    if ref.id.isascii() and ref.id.isdigit() and len(ref.id) < 19:
        theirs = tables.entries.c.id == int(ref.id), tables.entries.c.user_id == ref.user
        for entry in entries.find(connection, *theirs):
            return entry
    raise NotFoundError(f"This person has no memory {ref.id[:40]!r}.")


def _correct(ref: MemoryRef, new: Entry, connection: sa.Connection) -> Entry:
    people.hold_off_writers(connection)
    entries.supersede(connection, _own_entry(ref, connection), by=replace(new, sources=()))
    forgetting.drop_changes(connection, ref.user)
    shelves.lock(connection, new.place)
    return preferences.settle(connection, replace(new, kind=MEMORY)) if new.preference else entries.add(connection, new)


def _set_mode(choice: ModeChoice, connection: sa.Connection) -> None:
    people.hold_off_writers(connection)
    people.put(
        connection, choice.user, people.look_up(connection, [choice.user])[choice.user]._replace(mode=choice.mode)
    )
