"""One attempt at one turn: understand, decide, reply."""

from contextlib import aclosing

from kibitz.contracts.v1.common_pb2 import DialogueState, Usage
from kibitz.contracts.v1.intent_pb2 import Understanding, UnderstandRequest
from kibitz.contracts.v1.intent_rpc import IntentClient
from kibitz.contracts.v1.response_pb2 import Move, ReplyRequest
from kibitz.contracts.v1.response_rpc import ResponseClient
from kibitz.contracts.v1.retrieval_rpc import RetrievalClient
from kibitz.contracts.v1.state_pb2 import Assignment, RecordStepRequest
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.contracts.v1.turn_pb2 import Outcome, TurnUpdate
from kibitz.dialogue.policy import action_of, items_of
from kibitz.dialogue.recommender import Recommender
from kibitz.dialogue.updates import after_reply, opening_state
from kibitz.shared.runtime import Runtime
from kibitz.shared.turns.submission import storable

_UNDERSTANDING_STEP = "understand"


def _add(total: Usage, more: Usage) -> None:
    total.model_calls += more.model_calls
    total.input_tokens += more.input_tokens
    total.output_tokens += more.output_tokens


class Attempt:
    def __init__(self, runtime: Runtime, assignment: Assignment) -> None:
        self._runtime = runtime
        self._assignment = assignment
        self._turn = assignment.turn

    async def run(self) -> Outcome:
        agent = await self._runtime.agents.get(self._turn.agent)
        state, understanding, moves = self._assignment.state, Understanding(), [Move(chat=Move.Chat())]
        if agent.catalog:
            if not self._assignment.HasField("state"):
                state = opening_state(agent.catalog)
            understanding = await self._understand(state)
            recommender = Recommender(self._runtime.client(RetrievalClient), agent.catalog, self._turn)
            state, moves = await recommender.decide(state, understanding)

        outcome = Outcome(
            intents=understanding.intents,
            action=action_of(moves),
            state=after_reply(state, moves),
            items=items_of(moves),
            usage=understanding.usage,
            notices=understanding.notices,
        )
        request = ReplyRequest(
            agent=self._turn.agent,
            text=self._turn.message.text,
            history=self._assignment.history,
            state=state,
            moves=moves,
            without_model=understanding.model_unavailable,
        )
        await self._reply(request, outcome)
        return outcome

    async def _understand(self, state: DialogueState) -> Understanding:
        if _UNDERSTANDING_STEP in self._assignment.steps:
            return Understanding.FromString(self._assignment.steps[_UNDERSTANDING_STEP])
        understanding = await self._runtime.client(IntentClient).understand(
            UnderstandRequest(
                agent=self._turn.agent, text=self._turn.message.text, state=state, history=self._assignment.history
            )
        )
        if understanding.usage.model_calls:
            step = RecordStepRequest(
                lease=self._assignment.lease, name=_UNDERSTANDING_STEP, result=understanding.SerializeToString()
            )
            await self._runtime.client(StateClient).record_step(step)
        return understanding

    async def _reply(self, request: ReplyRequest, outcome: Outcome) -> None:
        text = ""
        async with aclosing(self._runtime.client(ResponseClient).reply(request)) as pieces:
            async for piece in pieces:
                _add(outcome.usage, piece.usage)
                outcome.notices.extend([notice for notice in piece.notices if notice not in outcome.notices])
                if piece.text:
                    draft = TurnUpdate.Draft(attempt=self._turn.attempt, offset=len(text), text=storable(piece.text))
                    await self._runtime.bus.signal(TurnUpdate(draft=draft), self._turn.id)
                    text += draft.text
        outcome.text = text
