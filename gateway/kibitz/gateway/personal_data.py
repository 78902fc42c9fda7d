"""A person's memories, memory mode and data export, in their public shape."""

import json
from collections import defaultdict
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from kibitz.contracts.stored.v1.memory_pb2 import MemoryMode
from kibitz.contracts.stored.v1.message_pb2 import ROLE_USER
from kibitz.contracts.v1.export_rpc import ExportClient
from kibitz.contracts.v1.memory_sleep_pb2 import ListMemoriesRequest, MemoryRecord, UserMemoryMode
from kibitz.contracts.v1.memory_sleep_rpc import MemorySleepClient
from kibitz.contracts.v1.privacy_pb2 import UserRef
from kibitz.contracts.v1.rooms_pb2 import ListMessagesRequest, ListRoomsRequest, RoomInfo
from kibitz.contracts.v1.rooms_rpc import RoomClient
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.export_records import EXPORTERS

Mode = Literal["on", "off", "everywhere"]
Records = list[dict[str, Any]]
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
    def of(cls, recalled: MemoryRecord) -> Self:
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
    files: Records = Field([], description="Uploaded or made for them. The content is in `text` or `base64`.")
    settings: Records = Field([], description="Their choice of model and tools.")
    turns: Records = Field([], description="What each message brought along, and what was understood and found.")
    lessons: Records = Field([], description="Their messages that an agent has learned.")
    handoffs: Records = Field([], description="When they asked for a person, and how that ended.")
    staff_replies: Records = Field([], description="What staff wrote to them, and the notices that a hand-off ended.")
    summaries: Records = Field([], description="Of their private chats.")
    sleep_changes: Records = Field([], description="What the last sleep did to their memories.")
    visits: Records = Field([], description="What plugins were told of them, and added to their prompt.")


def mode_name(mode: MemoryMode) -> str:
    return MemoryMode.Name(mode).removeprefix(_MODE_PREFIX).lower()


async def choose_mode(runtime: Runtime, user: str, mode: str) -> None:
    await runtime.client(MemorySleepClient).set_mode(UserMemoryMode(user=user, mode=_MODE_PREFIX + mode.upper()))


async def export(runtime: Runtime, user: str) -> Export:
    """Everything that an erasure would remove, from every agent."""
    listed = await runtime.client(MemorySleepClient).list_memories(ListMemoriesRequest(user=user))
    room_client, rooms, messages = runtime.client(RoomClient), ListRoomsRequest(speaker=user), []
    while page := (await room_client.list_rooms(rooms)).rooms:
        messages += [message for room in page async for message in _messages(room_client, room, user)]
        rooms.after_id = page[-1].id
    sections = defaultdict(list)
    for exporter in EXPORTERS:
        async for record in runtime.client(ExportClient, address=exporter).export(UserRef(user=user)):
            sections[record.section].append(json.loads(record.json))
    memories = [*map(Memory.of, listed.memories)]
    return Export(user=user, mode=mode_name(listed.mode), memories=memories, messages=messages, **sections)


async def _messages(room_client: RoomClient, room: RoomInfo, user: str) -> AsyncIterator[ExportedMessage]:
    request = ListMessagesRequest(room_id=room.id, user=user, with_abandoned=True)
    while (page := await room_client.list_messages(request)).messages:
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
