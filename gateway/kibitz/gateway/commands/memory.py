"""Commands for a person's own memory."""

from collections.abc import Sequence

from kibitz.contracts.v1.archive_pb2 import UserRef
from kibitz.contracts.v1.archive_rpc import ArchiveClient
from kibitz.contracts.v1.memory_sleep_pb2 import Correction, ListMemoriesRequest, MemoryRef, PersonalMemory, Recalled
from kibitz.contracts.v1.memory_sleep_rpc import MemorySleepClient
from kibitz.gateway import personal_data
from kibitz.gateway.commands.command import Answer, Command, Invocation
from kibitz.shared.errors import InvalidInputError
from kibitz.shared.markdown import plain

_MOST_SHOWN = 20
_MODES = {
    "on": "Memory is on. I make memories of what you say to me.",
    "off": "Memory is off. I remember nothing new, and recall nothing of yours. `/forget everything` erases it.",
    "everywhere": "Memory is on, also for what you say to others in a channel.",
}
_MEMORY_ARGUMENTS = "[WORDS | correct NUMBER TEXT | export | on | off | everywhere]"
_FORGET_ARGUMENTS = "NUMBER | WORDS | everything"


async def _memory(invocation: Invocation) -> Answer:
    arguments = invocation.arguments.lower()
    if arguments in _MODES:
        await personal_data.choose_mode(invocation.runtime, invocation.user, arguments)
        return Answer(_MODES[arguments])
    if arguments == "export":
        exported = await personal_data.export(invocation.runtime, invocation.user)
        return Answer("Your memories and messages.", ("memory.json", exported.model_dump_json(indent=2).encode()))
    if arguments.split()[:1] == ["correct"]:
        return await _correct(invocation)
    listed = await _listed(invocation)
    nothing = "I have nothing of yours with those words." if arguments else "I have no memories of you."
    return Answer(f"{_lines(listed.memories) or nothing}\n\n{_MODES[personal_data.mode_name(listed.mode)]}")


async def _correct(invocation: Invocation) -> Answer:
    match invocation.arguments.split(maxsplit=2):
        case [_, number, text]:
            correction = Correction(memory=MemoryRef(user=invocation.user, id=number.strip("#`:")), text=text)
            corrected = await invocation.runtime.client(MemorySleepClient).correct(correction)
            return Answer(f"Corrected:\n{_lines([corrected])}")
    raise InvalidInputError("Write `/memory correct NUMBER TEXT`. `/memory` shows the numbers.")


async def _forget(invocation: Invocation) -> Answer:
    match invocation.arguments.lower().split():
        case []:
            raise InvalidInputError(f"Write `/forget {_FORGET_ARGUMENTS}`. `/memory` shows the numbers.")
        case ["everything" | "all" | "me"]:
            return Answer(
                "That erases your messages, files, settings and memories from every agent here, for good. "
                "To go ahead, write `/forget everything confirm`."
            )
        case ["everything" | "all" | "me", "confirm"]:
            await invocation.runtime.client(ArchiveClient).erase_user(UserRef(user=invocation.user))
            return Answer("Everything that I had of you is erased.")
        case [number] if number.strip("#`").isdigit():
            return await _forget_one(invocation, number.strip("#`"))
    found = (await _listed(invocation)).memories
    if not found:
        return Answer("I have nothing of yours with those words.")
    widest = max(found, key=lambda each: len(each.message_ids))
    if all(set(each.message_ids) <= set(widest.message_ids) for each in found):
        return await _forget_one(invocation, widest.id)
    return Answer(f"Which one? Write `/forget NUMBER`.\n{_lines(found)}")


async def _forget_one(invocation: Invocation, number: str) -> Answer:
    await invocation.runtime.client(MemorySleepClient).forget(MemoryRef(user=invocation.user, id=number))
    return Answer("Forgotten, with the messages that it came from.")


async def _listed(invocation: Invocation) -> PersonalMemory:
    request = ListMemoriesRequest(
        user=invocation.user, agent=invocation.request.room.agent, containing=invocation.arguments
    )
    return await invocation.runtime.client(MemorySleepClient).list_memories(request)


def _lines(memories: Sequence[Recalled]) -> str:
    lines = [
        f"- `{each.id}` {plain(each.text, 160)} ({personal_data.Memory.of(each).said_at:%Y-%m-%d}"
        + (", in a channel)" if each.channel else ")")
        for each in memories[:_MOST_SHOWN]
    ]
    if len(memories) > _MOST_SHOWN:
        lines.append(f"- and {len(memories) - _MOST_SHOWN:,} more: search with `/memory WORDS`, or `/memory export`")
    return "\n".join(lines)


async def _choices(_: Invocation) -> list[str]:
    return ["export", *_MODES]


MEMORY = Command(
    "memory", "See, correct, export or switch off what the bot remembers.", _memory, _MEMORY_ARGUMENTS, choices=_choices
)
FORGET = Command("forget", "Forget one thing, or erase everything about you.", _forget, _FORGET_ARGUMENTS)
