"""A visitor's memories with their source messages, and correcting, exporting and erasing them."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from kibitz.contracts.stored.v1.message_pb2 import ROLE_USER
from kibitz.contracts.v1.memory_sleep_pb2 import ListMemoriesRequest, MemoryRecord, MemoryRef
from kibitz.contracts.v1.memory_sleep_rpc import MemorySleepClient
from kibitz.contracts.v1.rooms_pb2 import ListMessagesRequest, ListRoomsRequest
from kibitz.contracts.v1.rooms_rpc import RoomClient
from kibitz.gateway import personal_data
from kibitz.gateway.http.memory import MemorySetting, MemoryText, correct_memory, erase_user, forget_memory
from kibitz.gateway.http.web.visitors import AsVisitor, PageRoute, Visitor
from kibitz.gateway.personal_data import Export, Memory
from kibitz.shared.language.markdown import clip
from kibitz.shared.platform.storable import storable

router = APIRouter(route_class=PageRoute)

MEMORIES_SHOWN = 100
_SOURCES_SHOWN = 3
_SOURCE_CHARACTERS = 400


class SourceMessage(BaseModel):
    agent: str
    chat: str
    text: str


class SourcedMemory(BaseModel):
    memory: Memory
    sources: list[SourceMessage]
    """Without messages that have expired."""


class MemoryPage(BaseModel):
    mode: str
    total: int
    memories: list[SourcedMemory]


@router.get("/memory")
async def list_memories(visitor: AsVisitor, words: Annotated[str, Query(max_length=200)] = "") -> MemoryPage:
    """With `words`, it finds their messages too."""
    request = ListMemoriesRequest(user=visitor.user, containing=storable(words))
    listed = await visitor.site.runtime.client(MemorySleepClient).list_memories(request)
    shown = listed.memories[:MEMORIES_SHOWN]
    sources = await _sources(visitor, shown)
    memories = [
        SourcedMemory(memory=Memory.of(each), sources=[sources[key] for key in _keys(each) if key in sources])
        for each in shown
    ]
    return MemoryPage(mode=personal_data.mode_name(listed.mode), total=len(listed.memories), memories=memories)


def _keys(memory: MemoryRecord) -> list[tuple[str, str]]:
    return [(memory.agent, message_id) for message_id in memory.message_ids[-_SOURCES_SHOWN:]]


async def _sources(visitor: Visitor, memories: Sequence[MemoryRecord]) -> dict[tuple[str, str], SourceMessage]:
    room_client, found = visitor.site.runtime.client(RoomClient), dict[tuple[str, str], SourceMessage]()
    wanted = {key for memory in memories for key in _keys(memory)}
    for info in reversed((await room_client.list_rooms(ListRoomsRequest(owner=visitor.user))).rooms):
        room = info.room
        if ids := [message_id for agent, message_id in wanted - found.keys() if agent == room.agent]:
            listed = await room_client.list_messages(ListMessagesRequest(room_id=info.id, message_ids=ids))
            for said in (each.message for each in listed.messages if each.message.role == ROLE_USER):
                text = clip(said.text, _SOURCE_CHARACTERS)
                found[room.agent, said.id] = SourceMessage(agent=room.agent, chat=room.name, text=text)
    return found


@router.put("/memory", status_code=204)
async def choose_mode(choice: MemorySetting, visitor: AsVisitor) -> None:
    await personal_data.choose_mode(visitor.site.runtime, visitor.user, choice.mode)


@router.patch("/memory/{memory_id}", status_code=204)
async def correct(memory_id: str, new: MemoryText, visitor: AsVisitor) -> None:
    # Reading the new words may cost a model call.
    visitor.count_message()
    await correct_memory(memory_id, visitor.user, new, visitor.site.context)


@router.get("/memory/{memory_id}/forgetting")
async def preview_forgetting(memory_id: str, visitor: AsVisitor) -> list[Memory]:
    ref = MemoryRef(user=visitor.user, id=memory_id, dry_run=True)
    going = await visitor.site.runtime.client(MemorySleepClient).forget(ref)
    return [Memory.of(each) for each in (going, *going.others)]


@router.delete("/memory/{memory_id}", status_code=204)
async def forget(memory_id: str, visitor: AsVisitor) -> None:
    await forget_memory(memory_id, visitor.user, visitor.site.context)


@router.get("/me")
async def export(visitor: AsVisitor) -> Export:
    visitor.count_message()
    return await personal_data.export(visitor.site.runtime, visitor.user)


@router.delete("/me", status_code=204)
async def erase(visitor: AsVisitor) -> None:
    visitor.count_message()
    await erase_user(visitor.user, visitor.site.context)
