"""One attempt at one turn: finds the agent in charge, and follows its hand-overs."""

from kibitz.contracts.v1.common_pb2 import AgentRef, DialogueState, Utterance
from kibitz.contracts.v1.response_pb2 import Handover
from kibitz.contracts.v1.state_pb2 import Assignment
from kibitz.contracts.v1.turn_pb2 import ACTION_ACKNOWLEDGE, Outcome, TurnContext
from kibitz.dialogue.answering import Answering
from kibitz.dialogue.reply import GrowingReply
from kibitz.dialogue.updates import handed_to, opening_state
from kibitz.shared.errors import NotFoundError
from kibitz.shared.runtime import Runtime

MAX_HANDOVERS = 3


class Attempt:
    def __init__(self, runtime: Runtime, assignment: Assignment) -> None:
        self._runtime = runtime
        self._assignment = assignment
        self._turn = assignment.turn
        self._reply = GrowingReply(runtime.bus, self._turn)

    async def run(self) -> Outcome:
        gesture = self._turn.options.gesture
        if gesture.reset or gesture.switch_agent:
            return await self._switch(gesture.switch_agent or self._turn.agent.name)
        ref, state = await self._in_charge()
        handover = await self._answer(ref, state, self._turn.message.text)
        for _ in range(MAX_HANDOVERS):
            if handover is None:
                break
            try:
                ref = await self._runtime.agents.current(handover.agent)
            except NotFoundError as error:
                self._reply.notice(str(error))
                return self._reply.finished()
            self._reply.end_paragraph()
            state = await self._state_for(ref, self._reply.outcome.state)
            handover = await self._answer(ref, state, handover.message or self._turn.message.text)
        if handover:
            self._reply.notice(f"The conversation was handed on {MAX_HANDOVERS} times, and stays with {ref.name}.")
        return self._reply.finished()

    async def _in_charge(self) -> tuple[AgentRef, DialogueState]:
        state = self._assignment.state
        if state.delegate:
            try:
                return await self._runtime.agents.current(state.delegate), state
            except NotFoundError:
                return self._turn.agent, await self._state_for(self._turn.agent, state)
        if not self._assignment.HasField("state"):
            state = opening_state((await self._runtime.agents.get(self._turn.agent)).catalog)
        return self._turn.agent, state

    async def _state_for(self, ref: AgentRef, state: DialogueState) -> DialogueState:
        delegate = "" if ref.name == self._turn.agent.name else ref.name
        return handed_to(state, delegate, (await self._runtime.agents.get(ref)).catalog)

    async def _switch(self, name: str) -> Outcome:
        ref = await self._runtime.agents.current(name)
        agent = await self._runtime.agents.get(ref)
        kept = DialogueState() if self._turn.options.gesture.reset else self._assignment.state
        greeting = agent.intro[0] if agent.intro else agent.title or agent.name
        return Outcome(text=greeting, action=ACTION_ACKNOWLEDGE, state=await self._state_for(ref, kept), agent=name)

    async def _answer(self, ref: AgentRef, state: DialogueState, text: str) -> Handover | None:
        message = Utterance()
        message.CopyFrom(self._turn.message)
        message.text = text
        context = TurnContext(
            agent=ref,
            room=self._turn.room,
            room_id=self._turn.room_id,
            conversation_id=self._turn.conversation_id,
            message=message,
            options=self._turn.options,
            lease=self._assignment.lease,
            settings=self._assignment.settings,
            uploads=self._assignment.uploads,
            steps=self._assignment.steps,
            notes=state.notes,
        )
        agent = await self._runtime.agents.get(ref)
        answering = Answering(self._runtime, agent, context, self._assignment.history, self._turn.created_at)
        return await answering.answer(state, self._reply)
