"""What a person can do with their own memory."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import sqlalchemy as sa

from kibitz.contracts.v1.archive_pb2 import (
    BlankRequest,
    DropConstraintRequest,
    ExpireRequest,
    ListMessagesRequest,
    ListRoomsRequest,
)
from kibitz.contracts.v1.archive_rpc import ArchiveClient
from kibitz.contracts.v1.intent_pb2 import UnderstandRequest
from kibitz.contracts.v1.intent_rpc import IntentClient
from kibitz.contracts.v1.memory_sleep_pb2 import (
    Correction,
    ListMemoriesRequest,
    MemoryDeleted,
    MemoryRef,
    ModeChoice,
    PersonalMemory,
    Recalled,
    RereadRequest,
)
from kibitz.memory_sleep import corrections as correcting
from kibitz.memory_sleep import tables
from kibitz.memory_sleep.ingestion import Intake
from kibitz.memory_sleep.search.index_cache import Indexes
from kibitz.memory_sleep.store import deletion as forgetting
from kibitz.memory_sleep.store import entries, people, recalls
from kibitz.memory_sleep.store import messages as admission
from kibitz.memory_sleep.store.entries import Entry, by_room
from kibitz.memory_sleep.store.partitions import MESSAGE
from kibitz.memory_sleep.store.preferences import constraint_of
from kibitz.memory_sleep.vocabulary import vocabulary
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.language.loader import LANGUAGES
from kibitz.shared.language.text import words
from kibitz.shared.platform.errors import InvalidInputError, NotFoundError

_MOST_LISTED = 10_000
_DAY_SECONDS = 24 * 3600


class Ownership:
    def __init__(self, runtime: Runtime, intake: Intake, indexes: Indexes) -> None:
        self._runtime = runtime
        self._database = runtime.database
        self._archive = runtime.client(ArchiveClient)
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

    async def correct(self, request: Correction) -> Recalled:
        entry = await self._database.read(partial(_own_entry, request.memory))
        if entry.kind == MESSAGE:
            raise InvalidInputError("A message cannot be corrected, only forgotten.")
        ref = await self._runtime.agents.current(entry.place.agent)
        language = (await self._runtime.agents.get(ref)).language
        old = await self._database.read(partial(_saying_the_same, entry, language))
        stated = [each for each in old if each.preference]
        new = [replace(entry, text=request.text, said_at=self._runtime.clock(), from_tool=False, preference=None)]
        if stated:
            reading = await self._runtime.client(IntentClient).understand(
                UnderstandRequest(agent=ref, text=request.text)
            )
            new = correcting.with_preferences(new[0], reading.commands, old, language)
        # The conversation where it was said holds it too. That goes first, so that a failure can be tried again.
        for each in stated:
            for room_id, ids in by_room(each.sources).items():
                dropping = DropConstraintRequest(constraint=constraint_of(each), room_id=room_id, message_ids=ids)
                await self._archive.drop_constraint(dropping)
        corrected = await self._database.transact(partial(_correct, request.memory, old, new))
        await self.after_deleting()
        return _first_with_others(corrected)

    async def forget(self, ref: MemoryRef) -> Recalled:
        """The record goes first, so that after a failure the memory is there to be forgotten again."""
        entry = await self._database.read(partial(_own_entry, ref))
        language = await self._language_of(entry.place.agent)
        gone, kept = await self._database.read(partial(_going_with, entry, language))
        if ref.dry_run:
            return _first_with_others(gone)
        sources = by_room({source for each in gone for source in each.sources})
        memories = [each.gist for each in gone if each.kind != MESSAGE]
        async for rooms in self._intake.rooms(ListRoomsRequest(agent=entry.place.agent, speaker=ref.user)):
            for room in rooms:
                if ids := sources.get(room.id):
                    await self._archive.blank(
                        BlankRequest(room=room.room, message_ids=ids, kept=kept, memories=memories)
                    )
        await self._database.transact(partial(_forget, entry, language, gone, kept))
        await self.after_deleting()
        await self._database.purge()
        return _first_with_others(gone)

    async def _language_of(self, agent: str) -> str:
        """An agent that is no longer served still has memories to forget."""
        try:
            return (await self._runtime.agents.get(await self._runtime.agents.current(agent))).language
        except NotFoundError:
            return next(iter(LANGUAGES))

    async def reread(self, request: RereadRequest) -> None:
        archive, room, ids = self._archive, request.room, request.message_ids
        agent = await self._runtime.agents.get(await self._runtime.agents.current(room.agent))
        found = await archive.list_rooms(ListRoomsRequest(agent=room.agent, owner=room.owner, names=[room.name]))
        for info in found.rooms:
            # After this, a reader that still holds the old words comes too late to store them.
            await self._intake.catch_up_on_room(info.id)
            page = await archive.list_messages(ListMessagesRequest(room_id=info.id, message_ids=ids))
            await self._database.transact(partial(admission.readmit, page=page, request=request, agent=agent))
            await self.after_deleting()
        if not request.are_hidden:
            await self._database.purge()

    async def set_mode(self, choice: ModeChoice) -> None:
        # What was said until now falls under the choice that held until now.
        await self._intake.catch_up(ListRoomsRequest(speaker=choice.user))
        await self._database.transact(partial(_set_mode, choice))

    async def erase(self, user: str, epoch: int) -> None:
        await self._database.transact(partial(forgetting.erase, user=user, epoch=epoch))
        await self.after_deleting()

    async def expire(self, agent: Agent) -> None:
        if agent.memory.keep_messages_days is None:
            return
        sent_before = self._runtime.clock() - agent.memory.keep_messages_days * _DAY_SECONDS
        # Preferences outlive the messages that they came from, and so are read first.
        await self._intake.catch_up(ListRoomsRequest(agent=agent.name))
        await self._archive.expire(ExpireRequest(agent=agent.name, sent_before=sent_before))
        await self._database.transact(partial(forgetting.expire, agent=agent.name, sent_before=sent_before))
        await self.after_deleting()
        await self._database.purge()

    async def after_deleting(self) -> None:
        await self._indexes.drop_outdated()
        await self._runtime.bus.signal(MemoryDeleted())
        await self.retract()

    async def retract(self) -> None:
        """Has `state` take what was deleted out of the replies that were told it."""
        while owed := await self._database.read(recalls.first_owed):
            retraction_id, retraction = owed
            await self._archive.retract(retraction)
            await self._database.transact(partial(recalls.note_carried_out, retraction_id=retraction_id))


def _first_with_others(found: Sequence[Entry]) -> Recalled:
    first, *others = (each.recalled() for each in found)
    first.others.extend(others)
    return first


def _saying_the_same(memory: Entry, language: str, connection: sa.Connection) -> list[Entry]:
    """One statement can give a note, a sentiment and a preference. The memory itself comes first."""
    content = vocabulary(language).content

    def is_within(taste: Entry, other: Entry) -> bool:
        return taste.is_taste and bool(about := content(taste.gist)) and about <= content(other.gist)

    siblings = (each for each in entries.find(connection, entries.made_from(memory.sources)) if each.id != memory.id)
    return [memory, *(each for each in siblings if is_within(each, memory) or is_within(memory, each))]


def _going_with(entry: Entry, language: str, connection: sa.Connection) -> tuple[list[Entry], list[str]]:
    """The entry and all that goes with it, and what their messages said that stays."""
    if entry.kind == MESSAGE:
        return [entry, *entries.find(connection, entries.made_from(entry.sources))], []
    same = _saying_the_same(entry, language, connection)
    sources = {source for each in same for source in each.sources}
    kept = [each.gist for each in entries.find(connection, entries.made_from(sources)) if each not in same]
    return [*same, *entries.find(connection, entries.among(tables.entries, sources))], kept


def _forget(entry: Entry, language: str, gone: Sequence[Entry], kept: Sequence[str], connection: sa.Connection) -> None:
    people.hold_off_writers(connection)
    # A sleep may have made more of it meanwhile.
    forgetting.forget(connection, list({*gone, *_going_with(entry, language, connection)[0]}), kept)


def _own_entry(ref: MemoryRef, connection: sa.Connection) -> Entry:
    if ref.id.isascii() and ref.id.isdigit() and len(ref.id) < 19:
        theirs = tables.entries.c.id == int(ref.id), tables.entries.c.user_id == ref.user
        for entry in entries.find(connection, *theirs):
            return entry
    raise NotFoundError(f"This person has no memory {ref.id[:40]!r}.")


def _correct(ref: MemoryRef, old: Sequence[Entry], new: Sequence[Entry], connection: sa.Connection) -> list[Entry]:
    people.hold_off_writers(connection)
    # It may have been forgotten meanwhile.
    _own_entry(ref, connection)
    return correcting.put_in_place(connection, old, new)


def _set_mode(choice: ModeChoice, connection: sa.Connection) -> None:
    people.hold_off_writers(connection)
    people.put(
        connection, choice.user, people.look_up(connection, [choice.user])[choice.user]._replace(mode=choice.mode)
    )
