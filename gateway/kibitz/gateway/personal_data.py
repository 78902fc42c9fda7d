"""A person's memories and messages, as they are shown to them."""

from collections.abc import AsyncIterator
from datetime import UTC, datetime
from typing import Literal, Self

from pydantic import BaseModel, Field

from kibitz.contracts.v1.archive_pb2 import ListMessagesRequest, ListRoomsRequest, RoomInfo
from kibitz.contracts.v1.archive_rpc import ArchiveClient
from kibitz.contracts.v1.common_pb2 import ROLE_USER
from kibitz.contracts.v1.memory_sleep_pb2 import ListMemoriesRequest, MemoryMode, ModeChoice, Recalled
from kibitz.contracts.v1.memory_sleep_rpc import MemorySleepClient
from kibitz.shared.runtime import Runtime

Mode = Literal["on", "off", "everywhere"]
_MODE_PREFIX = "MEMORY_MODE_"


class Memory(BaseModel):
    id: str
    kind: str = Field(description="`message`, `memory` or `sentiment`.")
    text: str
    message_ids: list[str]
    agent: str
    channel: str | None = Field(description="Null for what was said in private.")
    speaker: str | None = Field(description="In a channel, who said it.")
    said_at: datetime

    @classmethod
    def of(cls, recalled: Recalled) -> Self:
        return cls(
            id=recalled.id,
            kind=recalled.kind,
            text=recalled.text,
            message_ids=list(recalled.message_ids),
            agent=recalled.agent,
            channel=recalled.channel or None,
            speaker=recalled.speaker_name or None,
            said_at=datetime.fromtimestamp(recalled.said_at, UTC),
        )


class ExportedMessage(BaseModel):
    id: str
    agent: str
    room: str
    private: bool
    role: Literal["user", "assistant"]
    text: str
    sent_at: datetime


class Export(BaseModel):
    user: str
    mode: str
    memories: list[Memory]
    messages: list[ExportedMessage]


def mode_name(mode: MemoryMode) -> str:
    return MemoryMode.Name(mode).removeprefix(_MODE_PREFIX).lower()


async def choose_mode(runtime: Runtime, user: str, mode: str) -> None:
    await runtime.client(MemorySleepClient).set_mode(ModeChoice(user=user, mode=_MODE_PREFIX + mode.upper()))


async def export(runtime: Runtime, user: str) -> Export:
    """From every agent: their memories, their own messages, and the replies to those."""
    listed = await runtime.client(MemorySleepClient).list_memories(ListMemoriesRequest(user=user))
    archive, rooms, messages = runtime.client(ArchiveClient), ListRoomsRequest(speaker=user), []
    while page := (await archive.list_rooms(rooms)).rooms:
        messages += [message for room in page async for message in _messages(archive, room, user)]
        rooms.after_id = page[-1].id
    return Export(
        user=user, mode=mode_name(listed.mode), memories=[*map(Memory.of, listed.memories)], messages=messages
    )


async def _messages(archive: ArchiveClient, room: RoomInfo, user: str) -> AsyncIterator[ExportedMessage]:
    request = ListMessagesRequest(room_id=room.id, user=user, with_abandoned=True)
    while (page := await archive.list_messages(request)).messages:
        for message in (each.message for each in page.messages):
            yield ExportedMessage(
                id=message.id,
                agent=room.room.agent,
                room=room.room.name,
                private=bool(room.room.owner),
                role="user" if message.role == ROLE_USER else "assistant",
                text=message.text,
                sent_at=datetime.fromtimestamp(message.sent_at, UTC),
            )
        request.after_number = page.read_up_to
