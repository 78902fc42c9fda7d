"""Runs a front end's own requests to the model, such as for a chat's title."""

from collections import Counter
from contextlib import suppress

from kibitz.contracts.stored.v1.message_pb2 import ROLE_ASSISTANT, Usage
from kibitz.contracts.v1.front_end_task_pb2 import FrontEndTask, FrontEndTaskResult
from kibitz.contracts.v1.front_end_task_rpc import FrontEndTaskServicer
from kibitz.shared.agents.directory import AgentDirectory
from kibitz.shared.models.chat.client import ModelClient
from kibitz.shared.models.chat.messages import Message, Text
from kibitz.shared.platform.bus.payer import payer
from kibitz.shared.platform.errors import ModelError
from kibitz.shared.platform.storable import storable

_MOST_TOKENS = 1024
# Such a task is not a turn, so no rate limit applies, and a budget sees a call only once it has ended.
MOST_AT_ONCE_FOR_A_PERSON = 8


class FrontEndTaskService(FrontEndTaskServicer):
    def __init__(self, agents: AgentDirectory, model: ModelClient) -> None:
        self._agents = agents
        self._model = model
        self._running: Counter[str] = Counter()

    async def run(self, request: FrontEndTask) -> FrontEndTaskResult:
        agent = await self._agents.get(await self._agents.current(request.agent))
        prompt = [Message("system", request.instructions)] if request.instructions else []
        prompt += [
            Message("assistant" if each.role == ROLE_ASSISTANT else "user", each.text) for each in request.messages
        ]
        text, usage, tokens = "", Usage(), min(request.max_tokens or _MOST_TOKENS, _MOST_TOKENS)
        own = Counter([account := payer.get()])
        if self._model.available(agent) and self._running[account] < MOST_AT_ONCE_FOR_A_PERSON:
            self._running += own
            try:
                with suppress(ModelError):
                    events = self._model.stream(prompt, agent=agent, usage=usage, max_tokens=tokens)
                    text = "".join([event.text async for event in events if isinstance(event, Text)])
            finally:
                self._running -= own
        return FrontEndTaskResult(text=storable(text), usage=usage)
