"""Lists memories for `/memory` and `/forget`. A public answer shows only those from its own channel."""

from collections.abc import Sequence

from kibitz.contracts.v1.memory_sleep_pb2 import ListMemoriesRequest, MemoryRecord, PersonalMemory
from kibitz.contracts.v1.memory_sleep_rpc import MemorySleepClient
from kibitz.gateway.commands.command import Invocation
from kibitz.gateway.personal_data import Memory
from kibitz.shared.language.markdown import plain

MOST_SHOWN = 20
SHOWN_CHARACTERS = 160


async def visible_memories(invocation: Invocation, containing: str) -> PersonalMemory:
    request = ListMemoriesRequest(user=invocation.user, agent=invocation.request.room.agent, containing=containing)
    listed = await invocation.runtime.client(MemorySleepClient).list_memories(request)
    return PersonalMemory(mode=listed.mode, memories=[each for each in listed.memories if _may_show(invocation, each)])


def nothing_found(invocation: Invocation, containing: str) -> str:
    nothing = "I have nothing of yours with those words" if containing else "I have no memories of you"
    return nothing + (" from this channel. For the rest, ask in a private chat." if invocation.in_public else ".")


def memory_lines(invocation: Invocation, memories: Sequence[MemoryRecord]) -> str:
    shown = [_line(each) if _may_show(invocation, each) else f"- `{each.id}`, from elsewhere" for each in memories]
    if len(shown) > MOST_SHOWN:
        shown[MOST_SHOWN:] = [
            f"- and {len(shown) - MOST_SHOWN:,} more: search with `/memory WORDS`, or `/memory export`"
        ]
    return "\n".join(shown)


def _may_show(invocation: Invocation, memory: MemoryRecord) -> bool:
    room = invocation.request.room
    return not invocation.in_public or (memory.agent, memory.channel) == (room.agent, room.name)


def _line(memory: MemoryRecord) -> str:
    remarks = [f"{Memory.of(memory).said_at:%Y-%m-%d}"]
    remarks += ["your message"] if memory.kind == "message" else []
    remarks += ["in a channel"] if memory.channel else []
    return f"- `{memory.id}` {plain(memory.text, SHOWN_CHARACTERS)} ({', '.join(remarks)})"
