"""Runs one attempt at a turn: picks the agent that answers, and follows its hand-overs to other agents."""

from contextlib import suppress
from copy import deepcopy

from kibitz.contracts.stored.v1.dialogue_state_pb2 import DialogueState
from kibitz.contracts.stored.v1.steps_pb2 import Handover
from kibitz.contracts.stored.v1.turn_pb2 import ACTION_ACKNOWLEDGE, Outcome
from kibitz.contracts.v1.agent_pb2 import AgentRef
from kibitz.contracts.v1.state_pb2 import Assignment
from kibitz.contracts.v1.turn_pb2 import TurnContext
from kibitz.dialogue.agent_turn import AgentTurn
from kibitz.dialogue.reply_collector import ReplyCollector
from kibitz.dialogue.state_updates import for_agent
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.errors import NotFoundError

MAX_HANDOVERS = 3


class TurnRunner:
    def __init__(self, runtime: Runtime, assignment: Assignment) -> None:
        self._runtime = runtime
        self._assignment = assignment
        self._turn = assignment.turn
        self._reply = ReplyCollector(runtime.bus, self._turn)

    async def run(self) -> Outcome:
        gesture = self._turn.options.gesture
        if gesture.reset or gesture.switch_agent:
            return await self._switch(gesture.switch_agent or self._turn.agent.name)
        ref, state = await self._active_agent()
        language = (await self._runtime.agents.get(ref)).language
        handover = await self._answer(ref, state, self._turn.message.text)
        # No agent gets the message twice: that would be a loop, and its recorded steps would be mistaken for new ones.
        visited = [ref.name]
        for _ in range(MAX_HANDOVERS):
            if handover is None or handover.agent in visited:
                break
            visited.append(handover.agent)
            try:
                ref = await self._runtime.agents.current(handover.agent)
            except NotFoundError as error:
                self._reply.notify(owner=[str(error)])
                return self._reply.finished(language)
            self._reply.end_paragraph()
            state = await self._state_for(ref, self._reply.outcome.state)
            handover = await self._answer(ref, state, handover.message or self._turn.message.text)
        if handover:
            self._reply.notify(owner=[f"The message went from {' to '.join(visited)}, and is not handed on again."])
        return self._reply.finished(language)

    async def _active_agent(self) -> tuple[AgentRef, DialogueState]:
        ref, state = self._turn.agent, self._assignment.state
        if state.delegate:
            with suppress(NotFoundError):
                ref = await self._runtime.agents.current(state.delegate)
        return ref, await self._state_for(ref, state)

    async def _state_for(self, ref: AgentRef, state: DialogueState) -> DialogueState:
        delegate = "" if ref.name == self._turn.agent.name else ref.name
        return for_agent(state, await self._runtime.agents.get(ref), delegate)

    async def _switch(self, name: str) -> Outcome:
        ref = await self._runtime.agents.current(name)
        agent = await self._runtime.agents.get(ref)
        kept = DialogueState() if self._turn.options.gesture.reset else self._assignment.state
        greeting = agent.intro[0] if agent.intro else agent.title or agent.name
        return Outcome(text=greeting, action=ACTION_ACKNOWLEDGE, state=await self._state_for(ref, kept), agent=name)

    async def _answer(self, ref: AgentRef, state: DialogueState, text: str) -> Handover | None:
        message = deepcopy(self._turn.message)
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
        agent_turn = AgentTurn(self._runtime, agent, context, self._assignment)
        return await agent_turn.answer(state, self._reply)
