"""Recall, and listing, correcting, exporting and erasing what is remembered of a person."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field
from starlette.convertors import PathConvertor, register_url_convertor

from kibitz.contracts.v1.memory_sleep_pb2 import CorrectMemoryRequest, ListMemoriesRequest, MemoryRef, RecallRequest
from kibitz.contracts.v1.memory_sleep_rpc import MemorySleepClient
from kibitz.contracts.v1.privacy_pb2 import UserRef
from kibitz.contracts.v1.privacy_rpc import PrivacyClient
from kibitz.gateway import personal_data
from kibitz.gateway.http.access import LimitedRoute
from kibitz.gateway.http.context import WithContext
from kibitz.gateway.lessons import note_erased_lessons
from kibitz.gateway.personal_data import Export, Memory, Mode
from kibitz.shared.agents.turns.submission import check_name
from kibitz.shared.platform.storable import storable


class _AnyText(PathConvertor):
    """Starlette's `path` pattern would drop a final line break, and so take one person for another."""

    regex = "(?s:.+)"


register_url_convertor("any", _AnyText())
router = APIRouter(route_class=LimitedRoute, tags=["memory"])


class RecallQuery(BaseModel):
    agent: str
    user: str
    channel: str | None = Field(None, description="Without it, the person's private chats are searched.")
    query: str
    k: int = Field(10, ge=1, le=1000)
    kinds: list[Literal["message", "memory", "sentiment"]] | None = None


class RecallResults(BaseModel):
    results: list[Memory]


class Memories(BaseModel):
    memories: list[Memory]


class MemoryText(BaseModel):
    text: str


class MemorySetting(BaseModel):
    mode: Mode = Field(description="With `everywhere`, what they say to others in a channel makes memories too.")


class Erased(BaseModel):
    erased: bool = True


class Forgotten(Erased):
    forgotten: list[Memory]


@router.post("/v1/recall")
async def recall(body: RecallQuery, context: WithContext) -> RecallResults:
    """The best matches among what a reply in that place may remember."""
    context.check_served(body.agent)
    check_name("user", body.user)
    if body.channel is not None:
        check_name("channel", body.channel)
    request = RecallRequest(
        agent=body.agent,
        user=body.user,
        channel=body.channel,
        query=storable(body.query),
        limit=body.k,
        kinds=body.kinds,
    )
    found = await context.runtime.client(MemorySleepClient).recall(request)
    return RecallResults(results=[Memory.of(each) for each in found.results])


@router.get("/v1/users/{user:any}/memories")
async def list_memories(user: str, context: WithContext) -> Memories:
    """The memories and sentiments made from a person's messages, by every agent, newest first."""
    listed = await context.runtime.client(MemorySleepClient).list_memories(ListMemoriesRequest(user=user))
    return Memories(memories=[Memory.of(each) for each in listed.memories])


@router.get("/v1/users/{user:any}/export")
async def export_user(user: str, context: WithContext) -> Export:
    """All that erasing the person would remove."""
    return await personal_data.export(context.runtime, user)


@router.put("/v1/users/{user:any}/memory")
async def choose_mode(user: str, body: MemorySetting, context: WithContext) -> MemorySetting:
    """Switches a person's memory on or off, for every agent."""
    await personal_data.choose_mode(context.runtime, user, body.mode)
    return body


@router.delete("/v1/users/{user:any}")
async def erase_user(user: str, context: WithContext) -> Erased:
    """Erases the person from every agent. It is done when this returns."""
    await context.runtime.client(PrivacyClient).erase_user(UserRef(user=user))
    await note_erased_lessons(context.runtime)
    return Erased()


# Not under /v1/users, where the rest of the path could be part of a person's id.
@router.patch("/v1/memories/{memory_id}")
async def correct_memory(memory_id: str, user: str, body: MemoryText, context: WithContext) -> Memory:
    """Replaces one of the person's memories. The new one has a new id."""
    correction = CorrectMemoryRequest(memory=MemoryRef(user=user, id=memory_id), text=storable(body.text))
    return Memory.of(await context.runtime.client(MemorySleepClient).correct(correction))


@router.delete("/v1/memories/{memory_id}")
async def forget_memory(memory_id: str, user: str, context: WithContext) -> Forgotten:
    """Forgets a memory with its source messages, or a message with the memories made from it."""
    gone = await context.runtime.client(MemorySleepClient).forget(MemoryRef(user=user, id=memory_id))
    return Forgotten(forgotten=[Memory.of(each) for each in (gone, *gone.others)])
