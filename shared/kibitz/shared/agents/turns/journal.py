"""Records the results of a turn's steps, so that a resumed turn replays them and does not do the work twice."""

from collections.abc import Awaitable, Callable

from kibitz.contracts.rpc import Reply
from kibitz.contracts.v1.state_pb2 import RecordStepRequest
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.contracts.v1.turn_pb2 import TurnContext


class Journal:
    """A step's name must be the same in every attempt, and differ from every other step's of the turn."""

    def __init__(self, state: StateClient, context: TurnContext) -> None:
        self._state = state
        self._context = context

    def recorded(self, name: str, kind: type[Reply]) -> Reply | None:
        return kind.FromString(self._context.steps[name]) if name in self._context.steps else None

    async def record(self, name: str, result: Reply) -> Reply:
        step = RecordStepRequest(lease=self._context.lease, name=name, result=result.SerializeToString())
        await self._state.record_step(step)
        return result

    async def once(self, name: str, kind: type[Reply], work: Callable[[], Awaitable[Reply]]) -> Reply:
        recorded = self.recorded(name, kind)
        return await self.record(name, await work()) if recorded is None else recorded
