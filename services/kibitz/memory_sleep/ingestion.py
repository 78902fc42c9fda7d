"""Copies rooms' messages from `state` into memory. Each room has a cursor, so a lost event loses no message."""

from collections.abc import AsyncIterator, Mapping, Sequence
from functools import partial

from kibitz.contracts.v1.rooms_pb2 import ListMessagesRequest, ListRoomsRequest, MessageList, RoomInfo
from kibitz.contracts.v1.rooms_rpc import RoomClient
from kibitz.contracts.v1.turn_pb2 import RoomMessage
from kibitz.memory_sleep.batches import BRIEF_CHARACTERS, batches
from kibitz.memory_sleep.store import deletion, messages, people
from kibitz.memory_sleep.store.partitions import MemoryScope
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.errors import NotFoundError
from kibitz.shared.platform.users import is_anonymous

_ROOMS_A_PAGE = 1000
# Most rooms are only this far behind, and a small page is read without a thread.
_FEW_MESSAGES = 100


def _characters(stored: RoomMessage) -> int:
    return len(stored.message.text)


class Ingester:
    def __init__(self, runtime: Runtime) -> None:
        self._agents = runtime.agents
        self._database = runtime.database
        self._rooms = runtime.client(RoomClient)

    async def rooms(self, request: ListRoomsRequest) -> AsyncIterator[Sequence[RoomInfo]]:
        while page := (await self._rooms.list_rooms(request)).rooms:
            yield [room for room in page if not is_anonymous(room.room.owner)]
            if len(page) < _ROOMS_A_PAGE:
                return
            request.after_id = page[-1].id

    async def catch_up(self, request: ListRoomsRequest) -> None:
        async for rooms in self.rooms(request):
            read = await self._positions([room.id for room in rooms])
            for room in rooms:
                if room.last_number > read[room.id]:
                    await self._read(room.id, read[room.id])

    async def catch_up_on_scope(self, scope: MemoryScope, agent: Agent) -> None:
        names = [scope.channel, *agent.memory.shared_channels] if scope.channel else []
        await self.catch_up(ListRoomsRequest(agent=scope.agent, owner=scope.owner, names=names))

    async def catch_up_from(self, pages: Sequence[MessageList], agent: Agent, may_lag: Mapping[int, int]) -> None:
        """Stores the pages that came with a turn. It asks `state` only for a room whose page is not enough.

        `may_lag` says by how many messages a room may stay behind, by its id.
        """
        read = await self._positions([page.room.id for page in pages])
        for page in pages:
            after = read[page.room.id]
            if page.read_up_to - after <= may_lag.get(page.room.id, 0):
                continue
            if after < page.after_number or await self._store(page, after, agent, from_lease=True) < page.read_up_to:
                await self.catch_up_on_room(page.room.id)

    async def catch_up_on_room(self, room_id: int) -> tuple[RoomInfo, Agent] | None:
        """Returns nothing for a room that is gone, or whose agent has no memory."""
        return await self._read(room_id, (await self._positions([room_id]))[room_id])

    async def _positions(self, room_ids: Sequence[int]) -> dict[int, int]:
        return await self._database.read(partial(messages.positions, room_ids=room_ids), brief=True)

    async def _read(self, room_id: int, after: int) -> tuple[RoomInfo, Agent] | None:
        limit = _FEW_MESSAGES
        while True:
            try:
                page = await self._rooms.list_messages(
                    ListMessagesRequest(room_id=room_id, after_number=after, limit=limit)
                )
                agent = await self._agents.get(await self._agents.current(page.room.room.agent))
            except NotFoundError:
                return None
            if not agent.memory.enabled or is_anonymous(page.room.room.owner):
                return None
            if page.read_up_to == after:
                return page.room, agent
            after, limit = await self._store(page, after, agent), 0
            if after >= page.room.last_number:
                return page.room, agent

    async def _store(self, page: MessageList, after: int, agent: Agent, *, from_lease: bool = False) -> int:
        """Returns how far the room has been read."""
        await self._follow_erasures({each.message.user: each.epoch for each in page.messages if each.epoch})
        for batch in batches([each for each in page.messages if each.number > after], _characters):
            is_last = not batch or batch[-1].number == page.messages[-1].number
            part = MessageList(
                room=page.room, messages=batch, read_up_to=page.read_up_to if is_last else batch[-1].number
            )
            is_small = len(batch) <= _FEW_MESSAGES and sum(map(_characters, batch)) <= BRIEF_CHARACTERS
            storing = partial(messages.store_page, page=part, after=after, agent=agent, from_lease=from_lease)
            # For a catalog agent, each message is held against the person's preferences.
            after = await self._database.transact(storing, brief=is_small and not agent.catalog)
            if after != part.read_up_to:
                break
        return after

    async def _follow_erasures(self, epochs: dict[str, int]) -> None:
        """A person may speak again before their erasure gets here. It must not take their new words with it."""
        if not epochs:
            return
        for user, person in (await self._database.read(partial(people.look_up, users=epochs))).items():
            if person.epoch < epochs[user]:
                await self._database.transact(partial(deletion.erase, user=user, epoch=epochs[user]))
