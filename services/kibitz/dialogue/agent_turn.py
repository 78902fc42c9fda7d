"""One agent's part of a turn: has the message read, carries out its commands, and has the reply written."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import aclosing, suppress

from kibitz.contracts.stored.v1.command_pb2 import READER_LOCAL, VERB_ACT, Command, Reading
from kibitz.contracts.stored.v1.dialogue_state_pb2 import DialogueState
from kibitz.contracts.stored.v1.message_pb2 import ROLE_USER
from kibitz.contracts.stored.v1.steps_pb2 import Handover
from kibitz.contracts.stored.v1.turn_pb2 import Outcome
from kibitz.contracts.v1.intent_pb2 import UnderstandRequest
from kibitz.contracts.v1.intent_rpc import IntentClient
from kibitz.contracts.v1.memory_sleep_pb2 import Recollection, RecollectRequest
from kibitz.contracts.v1.memory_sleep_rpc import MemorySleepClient
from kibitz.contracts.v1.response_pb2 import ReplyRequest
from kibitz.contracts.v1.response_rpc import ResponseClient
from kibitz.contracts.v1.state_pb2 import Assignment
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.contracts.v1.turn_pb2 import TurnContext
from kibitz.dialogue import policy, routing
from kibitz.dialogue.catalog_moves import CatalogMoves
from kibitz.dialogue.commands import plan_of
from kibitz.dialogue.reply_collector import ReplyCollector
from kibitz.dialogue.state_updates import after_reply
from kibitz.dialogue.unread_messages import after_unread_messages
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.agents.turns.commands import MAX_VALUE_CHARACTERS, intents_of
from kibitz.shared.agents.turns.documents import DocumentSearch
from kibitz.shared.agents.turns.journal import Journal
from kibitz.shared.agents.turns.steps import record_upload_passages
from kibitz.shared.platform.bus.deadline import deadline
from kibitz.shared.platform.errors import KibitzError
from kibitz.shared.platform.users import is_anonymous

log = logging.getLogger(__name__)

_RECALL_SECONDS = 5
_FOLLOW_UP_SECONDS = 2
_MESSAGES_READ = 12


class AgentTurn:
    def __init__(self, runtime: Runtime, agent: Agent, context: TurnContext, assignment: Assignment) -> None:
        self._runtime = runtime
        self._agent = agent
        self._context = context
        self._history = assignment.history
        self._activity = assignment.activity
        self._now = assignment.turn.created_at
        self._journal = Journal(runtime.client(StateClient), context)

    async def answer(self, state: DialogueState, reply: ReplyCollector) -> Handover | None:
        documents = DocumentSearch(self._runtime, self._agent, self._context)
        reading, request = await self._decide(state, documents)
        reply.begin(
            Outcome(
                agent=self._agent.name,
                commands=reading.commands,
                intents=intents_of(reading.commands),
                state=request.state,
                usage=reading.usage,
            )
        )
        reply.notify(owner=[*reading.notices, *documents.notices], person=documents.personal_notices)
        handover = recommended = None
        async with aclosing(self._runtime.client(ResponseClient).reply(request)) as pieces:
            async for piece in pieces:
                await reply.add(piece)
                handover = piece.handover if piece.HasField("handover") else handover
                recommended = piece.offered if piece.HasField("offered") else recommended
        offered, outcome = policy.offered_in(request.moves, recommended), reply.outcome
        outcome.action = policy.action_of(request.moves, offered)
        outcome.items.extend(policy.items_of(request.moves, offered))
        outcome.state.CopyFrom(after_reply(outcome.state, request.moves, offered))
        return handover

    async def _decide(self, replied: DialogueState, documents: DocumentSearch) -> tuple[Reading, ReplyRequest]:
        agent, context = self._agent, self._context
        request = ReplyRequest(history=self._history, context=context, asked_at=self._now)
        if agent.catalog:
            state = await after_unread_messages(self._runtime, agent.catalog, context, replied, self._history)
            reading, recollection = await asyncio.gather(self._read(state), self._recollect([]))
            plan = plan_of(reading.commands)
            catalog = CatalogMoves(self._runtime, agent.catalog, agent.language, context, replied, state)
            moves = [*await catalog.carry_out(plan, recollection.preferences, self._now), *plan.other_moves]
            request.state.CopyFrom(catalog.state)
            request.searches.extend(catalog.searches)
        else:
            reading = await self._read(replied)
            moves = plan_of(reading.commands).other_moves
            request.state.CopyFrom(replied)
        request.moves.extend(await routing.complete_moves(moves, reading, agent, context, documents))
        request.passages.extend(documents.passages)
        await record_upload_passages(self._journal, agent.name, context.uploads, documents.passages)
        request.with_tools = agent.catalog is None or routing.needs_tools(request.moves, reading, agent, context)
        request.without_model = reading.model_unavailable
        request.state.language = reading.language or replied.language
        if routing.needs_memories(request.moves):
            queries = [reading.standalone or context.message.text, *reading.enriching_questions]
            request.recollection.CopyFrom(await self._recollect(queries))
        return reading, request

    async def _read(self, state: DialogueState) -> Reading:
        context = self._context
        request = UnderstandRequest(
            agent=context.agent,
            text=context.message.text,
            state=state,
            history=self._history[-_MESSAGES_READ:],
            gesture=context.options.gesture,
            attachments=[file.name for file in context.options.attachments],
        )
        if self._agent.is_plain:
            return await self._read_plain(request)
        journal, step = self._journal, f"{self._agent.name}/reading"
        if (recorded := journal.recorded(step, Reading)) is not None:
            return recorded
        reading = await self._runtime.client(IntentClient).understand(request)
        # Reading locally again costs less than the write.
        return await journal.record(step, reading) if reading.usage.model_calls else reading

    async def _read_plain(self, request: UnderstandRequest) -> Reading:
        """Every message is one task. `intent` only finds a follow-up's subject, so the turn can do without it."""
        if request.history:
            with suppress(KibitzError):
                async with deadline(_FOLLOW_UP_SECONDS, "Reading"):
                    return await self._runtime.client(IntentClient, retry_seconds=0).understand(request)
        return Reading(commands=[Command(verb=VERB_ACT, said=request.text[:MAX_VALUE_CHARACTERS], reader=READER_LOCAL)])

    async def _recollect(self, queries: Sequence[str]) -> Recollection:
        if is_anonymous(self._context.room.owner):
            return Recollection()
        said = [*(each for each in self._history if each.role == ROLE_USER), self._context.message]
        request = RecollectRequest(
            context=self._context,
            queries=queries,
            activity=self._activity,
            known_message_ids=[each.id for each in said],
            users=dict.fromkeys(each.user for each in said),
        )
        try:
            async with deadline(_RECALL_SECONDS, "Recall"):
                return await self._runtime.client(MemorySleepClient, retry_seconds=0).recollect(request)
        except KibitzError as error:
            log.warning("The turn goes on without memory: %s", error)
            return Recollection()
