"""Has a channel's messages put into conversations, in the channel's order."""

import asyncio
from weakref import WeakValueDictionary

from kibitz.contracts.v1.archive_pb2 import PlaceRequest, RoomRef
from kibitz.contracts.v1.archive_rpc import ArchiveClient
from kibitz.contracts.v1.threads_rpc import ThreadClient
from kibitz.shared.runtime import Runtime


class Sorter:
    def __init__(self, runtime: Runtime) -> None:
        self._archive = runtime.client(ArchiveClient)
        self._threads = runtime.client(ThreadClient)
        # These only save work. Between replicas, `state` takes the first placement and drops the other.
        self._locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    async def sort(self, room_id: int) -> None:
        async with self._locks.setdefault(room_id, asyncio.Lock()):
            while (batch := await self._archive.get_unsorted(RoomRef(id=room_id))).fresh:
                assigned = await self._threads.assign(batch)
                await self._archive.place(PlaceRequest(room_id=room_id, placements=assigned.placements))
