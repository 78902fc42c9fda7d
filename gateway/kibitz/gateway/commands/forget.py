"""`/forget`. It lists what was forgotten, and asks first if the words match more than one thing."""

from collections.abc import Sequence

from kibitz.contracts.v1.memory_sleep_pb2 import MemoryRecord, MemoryRef
from kibitz.contracts.v1.memory_sleep_rpc import MemorySleepClient
from kibitz.contracts.v1.privacy_pb2 import FindMessagesRequest, UserRef
from kibitz.contracts.v1.privacy_rpc import PrivacyClient
from kibitz.gateway.commands.command import ChatCommand, CommandAnswer, Invocation
from kibitz.gateway.commands.memory import MOST_SHOWN, SHOWN_CHARACTERS, memory_lines, nothing_found, visible_memories
from kibitz.gateway.lessons import note_erased_lessons
from kibitz.gateway.message_edits import forget_messages
from kibitz.shared.language.markdown import plain
from kibitz.shared.language.text import language, words
from kibitz.shared.platform.errors import InvalidInputError, NotFoundError

_ARGUMENTS = "NUMBER | WORDS | everything"
_WHICH = "Which one? Write `/forget NUMBER`, or `/forget` with words from it."


async def _forget(invocation: Invocation) -> CommandAnswer:
    answer = await _forget_as_asked(invocation)
    await note_erased_lessons(invocation.runtime)
    return answer


async def _forget_as_asked(invocation: Invocation) -> CommandAnswer:
    match invocation.arguments.lower().split():
        case []:
            raise InvalidInputError(f"Write `/forget {_ARGUMENTS}`. `/memory` shows the numbers.")
        case ["everything" | "all" | "me"]:
            return CommandAnswer(
                "That erases your messages, files, settings and memories from every agent here, for good. "
                "To go ahead, write `/forget everything confirm`."
            )
        case ["everything" | "all" | "me", "confirm"]:
            await invocation.runtime.client(PrivacyClient).erase_user(UserRef(user=invocation.user))
            return CommandAnswer("Everything that I had of you is erased.")
        case [number] if number.strip("#`").isdigit():
            return await _forget_by_number(invocation, number.strip("#`"))
    return await _forget_by_words(invocation)


async def _forget_by_number(invocation: Invocation, number: str) -> CommandAnswer:
    try:
        return await _forget_one(invocation, number)
    except NotFoundError:
        # It may be a phone number or a code that they once gave, or a typo, so they are asked first.
        if found := (await visible_memories(invocation, number)).memories:
            return CommandAnswer(f"{_WHICH}\n{memory_lines(invocation, found)}")
        raise


async def _forget_by_words(invocation: Invocation) -> CommandAnswer:
    agent = await invocation.agent()
    if language(agent.language).stop_words.issuperset(words(invocation.arguments)):
        # Words such as "it" and "that" would match almost any message.
        return CommandAnswer(
            f"{_WHICH}\n{memory_lines(invocation, (await visible_memories(invocation, '')).memories)}".strip()
        )
    found = (await visible_memories(invocation, invocation.arguments)).memories
    if not found:
        return await _forget_unremembered(invocation)
    meant = max(found, key=lambda each: (each.kind != "message", len(each.message_ids)))
    going = await _going_with(invocation, meant.id, dry_run=True)
    found_ids = {each.id for each in found}
    if not found_ids <= {each.id for each in going}:
        return CommandAnswer(f"{_WHICH}\n{memory_lines(invocation, found)}")
    if meant.kind == "message" and len(going) > len(found):
        return CommandAnswer(
            f"All of this would go. To go ahead, write `/forget {meant.id}`.\n{memory_lines(invocation, going)}"
        )
    return await _forget_one(invocation, meant.id)


async def _forget_one(invocation: Invocation, number: str) -> CommandAnswer:
    return CommandAnswer(
        f"Forgotten:\n{memory_lines(invocation, await _going_with(invocation, number, dry_run=False))}"
    )


async def _going_with(invocation: Invocation, number: str, dry_run: bool) -> Sequence[MemoryRecord]:
    """The memory, and all that is forgotten together with it."""
    ref = MemoryRef(user=invocation.user, id=number, dry_run=dry_run)
    gone = await invocation.runtime.client(MemorySleepClient).forget(ref)
    return [gone, *gone.others]


async def _forget_unremembered(invocation: Invocation) -> CommandAnswer:
    """For stored messages that were never put in memory, and so have no number."""
    room = invocation.request.room
    request = FindMessagesRequest(agent=room.agent, user=invocation.user, words=invocation.arguments)
    said = (await invocation.runtime.client(PrivacyClient).find_messages(request)).found
    found = [each for each in said if not invocation.in_public or each.room == room]
    if not found:
        return CommandAnswer(nothing_found(invocation, invocation.arguments))
    texts = list(dict.fromkeys(each.message.text for each in found))
    shown = "\n".join(f"- {plain(text, SHOWN_CHARACTERS)}" for text in texts[:MOST_SHOWN])
    typed = [each for each in found if words(each.message.text) == words(invocation.arguments)]
    if len(texts) > 1 and not typed:
        return CommandAnswer(f"Which one? Write `/forget` with more of its words.\n{shown}")
    for each in typed or found:
        await forget_messages(invocation.runtime, each.room, [each.message.id])
    return CommandAnswer(f"Forgotten:\n- {plain((typed or found)[0].message.text, SHOWN_CHARACTERS)}")


FORGET = ChatCommand("forget", "Forget one thing, or erase everything about you.", _forget, _ARGUMENTS)
