"""What tools answered to a person's messages."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from kibitz.contracts.v1.archive_pb2 import ListRoomsRequest
from kibitz.contracts.v1.archive_rpc import ArchiveClient
from kibitz.contracts.v1.plugin_host_pb2 import ToolResult
from kibitz.contracts.v1.state_pb2 import ListTurnsRequest
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.memory_sleep.store.entries import Entry
from kibitz.shared.runtime import Runtime

_NEWEST_TURNS = 100
_TOOL_STEP = re.compile(r".*/call-\d+")


class Told(NamedTuple):
    result: Entry
    """It has the asking message as its source, and so is erased with it."""
    reply: str
    """What the reply did not pass on was not salient, and may not be for the room to know."""


async def tool_results(runtime: Runtime, messages: Sequence[Entry]) -> list[Told]:
    """The messages are all of one room."""
    asking = {each.sources[0].message_id: each for each in messages}
    room_id = messages[0].sources[0].room_id
    rooms = ListRoomsRequest(agent=messages[0].place.agent, speaker=messages[0].user_id, after_id=room_id - 1)
    told = []
    for room in (await runtime.client(ArchiveClient).list_rooms(rooms)).rooms[:1]:
        request = ListTurnsRequest(room=room.room, limit=_NEWEST_TURNS, step_prefix="")
        for recorded in (await runtime.client(StateClient).list_turns(request)).turns if room.id == room_id else ():
            results = [
                ToolResult.FromString(step) for name, step in recorded.steps.items() if _TOOL_STEP.fullmatch(name)
            ]
            text = "\n".join(each.text for each in results if not each.failed)
            if text and (message := asking.get(recorded.turn.message.id)):
                told.append(Told(replace(message, text=text, from_tool=True), recorded.turn.outcome.text))
    return told
