"""One agent's answer to one message: understand, recall, decide, reply."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import aclosing

from kibitz.contracts.v1.common_pb2 import ROLE_USER, DialogueState, Utterance
from kibitz.contracts.v1.intent_pb2 import Understanding, UnderstandRequest
from kibitz.contracts.v1.intent_rpc import IntentClient
from kibitz.contracts.v1.memory_sleep_pb2 import Recollection, RecollectRequest
from kibitz.contracts.v1.memory_sleep_rpc import MemorySleepClient
from kibitz.contracts.v1.response_pb2 import Handover, Move, ReplyRequest
from kibitz.contracts.v1.response_rpc import ResponseClient
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.contracts.v1.turn_pb2 import Outcome, TurnContext
from kibitz.dialogue.gestures import meaning_of
from kibitz.dialogue.policy import action_of, items_of
from kibitz.dialogue.recommender import Recommender
from kibitz.dialogue.reply import GrowingReply
from kibitz.dialogue.updates import after_reply
from kibitz.shared.agents.agent import Agent
from kibitz.shared.bus.deadline import deadline
from kibitz.shared.errors import KibitzError
from kibitz.shared.runtime import Runtime
from kibitz.shared.turns.journal import Journal
from kibitz.shared.users import is_anonymous

log = logging.getLogger(__name__)

_RECALL_SECONDS = 5
_CHAT = (Move(chat=Move.Chat()),)


class Answering:
    def __init__(
        self, runtime: Runtime, agent: Agent, context: TurnContext, history: Sequence[Utterance], now: float
    ) -> None:
        self._runtime = runtime
        self._agent = agent
        self._context = context
        self._history = history
        self._now = now

    async def answer(self, state: DialogueState, reply: GrowingReply) -> Handover | None:
        understanding, state, moves = await self._decide(state)
        reply.begin(
            Outcome(
                agent=self._agent.name,
                intents=understanding.intents,
                action=action_of(moves),
                state=after_reply(state, moves),
                items=items_of(moves),
                usage=understanding.usage,
                notices=understanding.notices,
            )
        )
        queries = [understanding.standalone or self._context.message.text, *understanding.enriching_questions]
        request = ReplyRequest(
            agent=self._context.agent,
            text=self._context.message.text,
            history=self._history,
            state=state,
            moves=moves,
            without_model=understanding.model_unavailable,
            context=self._context,
            standalone=understanding.standalone,
            # A recommendation is worded from the catalog alone.
            recollection=await self._recollect(queries) if moves[0].HasField("chat") else None,
            asked_at=self._now,
        )
        handover = None
        async with aclosing(self._runtime.client(ResponseClient).reply(request)) as pieces:
            async for piece in pieces:
                await reply.add(piece)
                handover = piece.handover if piece.HasField("handover") else handover
        return handover

    async def _decide(self, before: DialogueState) -> tuple[Understanding, DialogueState, Sequence[Move]]:
        if self._agent.catalog is None:
            return (
                await self._understand(before) if self._agent.understand else Understanding(),
                before,
                _CHAT,
            )
        recommender = Recommender(self._runtime, self._agent.catalog, self._agent.language, self._context)
        state = await recommender.catch_up(before, self._history)
        understanding, recollection = await asyncio.gather(self._understand(state), self._recollect([]))
        # A message with a file is about that file, unless it only asks for items.
        asks_for_items = (understanding.changes or understanding.wants_offer) and not understanding.questions
        if understanding.off_catalog or (self._context.options.attachments and not asks_for_items):
            return understanding, state, _CHAT
        state, moves = await recommender.decide(before, state, understanding, recollection.preferences, self._now)
        return understanding, state, moves or _CHAT

    async def _understand(self, state: DialogueState) -> Understanding:
        if meaning := meaning_of(self._context.options.gesture):
            return meaning
        journal, step = Journal(self._runtime.client(StateClient), self._context), f"{self._agent.name}/understand"
        if (recorded := journal.recorded(step, Understanding)) is not None:
            return recorded
        understanding = await self._runtime.client(IntentClient).understand(
            UnderstandRequest(
                agent=self._context.agent, text=self._context.message.text, state=state, history=self._history
            )
        )
        # Reading locally again costs less than the write.
        return await journal.record(step, understanding) if understanding.usage.model_calls else understanding

    async def _recollect(self, queries: Sequence[str]) -> Recollection:
        if is_anonymous(self._context.room.owner):
            return Recollection()
        said = [*(each for each in self._history if each.role == ROLE_USER), self._context.message]
        request = RecollectRequest(
            context=self._context,
            queries=queries,
            known_message_ids=[each.id for each in said],
            users=dict.fromkeys(each.user for each in said),
        )
        try:
            async with deadline(_RECALL_SECONDS, "Recall"):
                return await self._runtime.client(MemorySleepClient, patience=0).recollect(request)
        except KibitzError as error:
            log.warning("The turn goes on without memory: %s", error)
            return Recollection()
