"""What tools answered to a person's messages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from kibitz.contracts.stored.v1.steps_pb2 import ModelStep, ToolResult
from kibitz.contracts.v1.rooms_pb2 import ListRoomsRequest
from kibitz.contracts.v1.rooms_rpc import RoomClient
from kibitz.contracts.v1.state_pb2 import ListTurnsRequest, RecordedTurn
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.memory_sleep.analyzer import TextAnalyzer
from kibitz.memory_sleep.sleep.grounding import is_supported
from kibitz.memory_sleep.store.entries import MemoryEntry
from kibitz.shared.agents.runtime import Runtime

_NEWEST_TURNS = 100


@dataclass(frozen=True)
class ToolAnswer:
    result: MemoryEntry
    """It has the asking message as its source, and so is erased with it."""
    arguments: str
    reply: str

    def vouches_for(self, claim: str, analyzer: TextAnalyzer) -> bool:
        """What the reply kept back may not be for the room to know. What the model passed in is its own word."""
        return is_supported(claim, self.reply, analyzer) and not is_supported(claim, self.arguments, analyzer)


async def tool_answers(runtime: Runtime, messages: Sequence[MemoryEntry]) -> list[ToolAnswer]:
    """The messages are one person's, in one room."""
    first, asking = messages[0], {each.sources[0].message_id: each for each in messages}
    room_id = first.sources[0].room_id
    request = ListRoomsRequest(agent=first.scope.agent, speaker=first.user_id, after_id=room_id - 1)
    rooms = (await runtime.client(RoomClient).list_rooms(request)).rooms
    if not rooms or rooms[0].id != room_id:
        return []
    listed = await runtime.client(StateClient).list_turns(
        ListTurnsRequest(room=rooms[0].room, limit=_NEWEST_TURNS, step_prefix="")
    )
    turns = (each for each in listed.turns if each.turn.message.id in asking)
    return [answer for each in turns for answer in _answers(each, asking[each.turn.message.id])]


def _answers(recorded: RecordedTurn, message: MemoryEntry) -> Iterator[ToolAnswer]:
    for name in sorted(recorded.steps):
        model_step, _, index = name.rpartition("/call-")
        if not (model_step and index.isdigit()):
            continue
        result = ToolResult.FromString(recorded.steps[name])
        calls = ModelStep.FromString(recorded.steps.get(model_step, b"")).tool_calls
        if result.text and not result.failed:
            arguments = " ".join(call.arguments_json for call in calls)
            yield ToolAnswer(replace(message, text=result.text, from_tool=True), arguments, recorded.turn.outcome.text)
