"""One attempt at one turn: understand, decide, reply."""

from contextlib import aclosing

from kibitz.contracts.v1.common_pb2 import AgentRef, DialogueState, Utterance
from kibitz.contracts.v1.intent_pb2 import Understanding, UnderstandRequest
from kibitz.contracts.v1.intent_rpc import IntentClient
from kibitz.contracts.v1.response_pb2 import Handover, Move, ReplyRequest
from kibitz.contracts.v1.response_rpc import ResponseClient
from kibitz.contracts.v1.retrieval_rpc import RetrievalClient
from kibitz.contracts.v1.state_pb2 import Assignment
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.contracts.v1.turn_pb2 import ACTION_ACKNOWLEDGE, Outcome, TurnContext
from kibitz.dialogue.gestures import meaning_of
from kibitz.dialogue.policy import action_of, items_of
from kibitz.dialogue.recommender import Recommender
from kibitz.dialogue.reply import GrowingReply
from kibitz.dialogue.updates import after_reply, handed_to, opening_state
from kibitz.shared.agents.agent import Agent
from kibitz.shared.errors import NotFoundError
from kibitz.shared.runtime import Runtime
from kibitz.shared.turns.journal import Journal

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
        message = self._turn.message
        for handovers in range(MAX_HANDOVERS + 1):
            handover = await self._answer(ref, state, message)
            if handover is None:
                break
            if handovers == MAX_HANDOVERS:
                self._reply.notice(f"The conversation was handed on {MAX_HANDOVERS} times, and stays with {ref.name}.")
                break
            try:
                ref = await self._runtime.agents.current(handover.agent)
            except NotFoundError as error:
                self._reply.notice(str(error))
                break
            state = await self._state_for(ref, self._reply.outcome.state)
            message = Utterance(id=message.id, user=message.user, text=handover.message or message.text)
            self._reply.end_paragraph()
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

    async def _answer(self, ref: AgentRef, state: DialogueState, message: Utterance) -> Handover | None:
        agent = await self._runtime.agents.get(ref)
        context = self._context(ref, state, message)
        understanding = await self._understand(agent, context, state)
        moves = [Move(chat=Move.Chat())]
        if agent.catalog and not understanding.off_catalog:
            recommender = Recommender(self._runtime.client(RetrievalClient), agent.catalog, context)
            state, moves = await recommender.decide(state, understanding, self._turn.created_at)

        self._reply.begin(
            Outcome(
                agent=ref.name,
                intents=understanding.intents,
                action=action_of(moves),
                state=after_reply(state, moves),
                items=items_of(moves),
                usage=understanding.usage,
                notices=understanding.notices,
            )
        )
        request = ReplyRequest(
            agent=ref,
            text=message.text,
            history=self._assignment.history,
            state=state,
            moves=moves,
            without_model=understanding.model_unavailable,
            context=context,
            standalone=understanding.standalone,
        )
        handover = None
        async with aclosing(self._runtime.client(ResponseClient).reply(request)) as pieces:
            async for piece in pieces:
                await self._reply.add(piece)
                handover = piece.handover if piece.HasField("handover") else handover
        return handover

    def _context(self, ref: AgentRef, state: DialogueState, message: Utterance) -> TurnContext:
        return TurnContext(
            agent=ref,
            room=self._turn.room,
            conversation_id=self._turn.conversation_id,
            message=message,
            options=self._turn.options,
            lease=self._assignment.lease,
            settings=self._assignment.settings,
            uploads=self._assignment.uploads,
            steps=self._assignment.steps,
            notes=state.notes,
        )

    async def _understand(self, agent: Agent, context: TurnContext, state: DialogueState) -> Understanding:
        if agent.catalog is None:
            return Understanding()
        if meaning := meaning_of(context.options.gesture):
            return meaning
        journal = Journal(self._runtime.client(StateClient), context)
        if (recorded := journal.recorded("understand", Understanding)) is not None:
            return recorded
        understanding = await self._runtime.client(IntentClient).understand(
            UnderstandRequest(
                agent=context.agent, text=context.message.text, state=state, history=self._assignment.history
            )
        )
        # Reading locally again costs less than the write.
        return await journal.record("understand", understanding) if understanding.usage.model_calls else understanding
