"""`/memory`: a person sees, corrects, exports or switches off what is remembered of them."""

from collections.abc import Sequence

from kibitz.contracts.v1.memory_sleep_pb2 import (
    CorrectMemoryRequest,
    ListMemoriesRequest,
    MemoryRecord,
    MemoryRef,
    PersonalMemory,
)
from kibitz.contracts.v1.memory_sleep_rpc import MemorySleepClient
from kibitz.gateway import personal_data
from kibitz.gateway.commands.command import ChatCommand, CommandAnswer, Invocation
from kibitz.gateway.personal_data import Memory
from kibitz.shared.language.markdown import plain
from kibitz.shared.platform.errors import InvalidInputError

_MODES = {
    "on": "Memory is on. I make memories of what you say to me.",
    "off": "Memory is off. I remember nothing new, and recall nothing of yours. `/forget everything` erases it.",
    "everywhere": "Memory is on, also for what you say to others in a channel.",
}
_MEMORY_ARGUMENTS = "[WORDS | correct NUMBER TEXT | export | on | off | everywhere]"

MOST_SHOWN = 20
SHOWN_CHARACTERS = 160


async def visible_memories(invocation: Invocation, containing: str) -> PersonalMemory:
    """For a public answer, only those from its own channel."""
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


async def _memory(invocation: Invocation) -> CommandAnswer:
    arguments = invocation.arguments.lower()
    if arguments in _MODES:
        await personal_data.choose_mode(invocation.runtime, invocation.user, arguments)
        return CommandAnswer(_MODES[arguments])
    if arguments == "export":
        if invocation.in_public:
            return CommandAnswer("Everyone here would see your export. Ask for it in a private chat.")
        exported = await personal_data.export(invocation.runtime, invocation.user)
        return CommandAnswer("All that I have of you.", ("memory.json", exported.model_dump_json(indent=2).encode()))
    if arguments.split()[:1] == ["correct"]:
        return await _correct(invocation)
    listed = await visible_memories(invocation, invocation.arguments)
    shown = memory_lines(invocation, listed.memories) or nothing_found(invocation, invocation.arguments)
    return CommandAnswer(f"{shown}\n\n{_MODES[personal_data.mode_name(listed.mode)]}")


async def _correct(invocation: Invocation) -> CommandAnswer:
    match invocation.arguments.split(maxsplit=2):
        case [_, number, text]:
            correction = CorrectMemoryRequest(memory=MemoryRef(user=invocation.user, id=number.strip("#`:")), text=text)
            corrected = await invocation.runtime.client(MemorySleepClient).correct(correction)
            return CommandAnswer(f"Corrected:\n{memory_lines(invocation, [corrected, *corrected.others])}")
    raise InvalidInputError("Write `/memory correct NUMBER TEXT`. `/memory` shows the numbers.")


async def _choices(_: Invocation) -> list[str]:
    return ["export", *_MODES]


MEMORY = ChatCommand(
    "memory", "See, correct, export or switch off what the bot remembers.", _memory, _MEMORY_ARGUMENTS, choices=_choices
)
