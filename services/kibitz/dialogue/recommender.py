"""A catalog agent's part of a turn: from what was understood to the moves of the reply."""

from collections.abc import Sequence

from kibitz.contracts.v1.common_pb2 import ROLE_USER, Constraint, DialogueState, Utterance
from kibitz.contracts.v1.intent_pb2 import Understanding, UnderstandRequest
from kibitz.contracts.v1.intent_rpc import IntentClient
from kibitz.contracts.v1.response_pb2 import Move
from kibitz.contracts.v1.retrieval_pb2 import AskRequest, AssessRequest, AssessResult, GetItemsRequest, SearchRequest
from kibitz.contracts.v1.retrieval_rpc import RetrievalClient
from kibitz.contracts.v1.turn_pb2 import TurnContext
from kibitz.dialogue import group
from kibitz.dialogue.constraints import revisions
from kibitz.dialogue.policy import plan
from kibitz.dialogue.remembered import untold, with_preferences
from kibitz.dialogue.updates import after_message, copy_of, focused, started_over
from kibitz.shared.agents.agent import CatalogSpec
from kibitz.shared.runtime import Runtime

_MAX_OVERHEARD = 20


class Recommender:
    def __init__(self, runtime: Runtime, catalog: CatalogSpec, language: str, turn: TurnContext) -> None:
        self._intent = runtime.client(IntentClient)
        self._retrieval = runtime.client(RetrievalClient)
        self._catalog = catalog
        self._language = language
        self._turn = turn

    async def catch_up(self, before: DialogueState, history: Sequence[Utterance]) -> DialogueState:
        """In a channel, takes in what people have asked for among themselves since the bot last spoke.

        In a private chat, takes in the part of a client's history that was said elsewhere.
        """
        brought = self._turn.options.sequel.unread
        if (self._turn.room.owner and not brought) or before.read_up_to == self._turn.message.id:
            return before
        state = copy_of(before)
        unread = _unread(history[-brought:], "") if brought else _unread(history, before.read_up_to)
        for message in unread[-_MAX_OVERHEARD:]:
            request = UnderstandRequest(agent=self._turn.agent, text=message.text, state=state, without_model=True)
            heard = await self._intent.understand(request)
            wanted = Understanding(changes=heard.changes, rejected=heard.rejected)
            state = after_message(self._catalog, state, message, wanted, await self._assess(state, message, wanted))
        state.read_up_to = self._turn.message.id
        return state

    async def decide(
        self,
        replied: DialogueState,
        before: DialogueState,
        understanding: Understanding,
        preferences: Sequence[Constraint],
        now: float,
    ) -> tuple[DialogueState, list[Move]]:
        """Takes the states after the last reply and before this message. Gives the state after it, and what to say."""
        if understanding.starts_over:
            replied = before = started_over(self._catalog, before)
        before = with_preferences(self._catalog, before, preferences)
        acknowledgement = await self._acknowledge(understanding)
        understanding.accepted[:] = [item.id for item in acknowledgement.accepted]
        assessed = await self._assess(before, self._turn.message, understanding)
        state = after_message(self._catalog, before, self._turn.message, understanding, assessed)
        state = with_preferences(self._catalog, state, preferences)
        chosen = plan(self._catalog, state, understanding, assessed)

        moves = []
        if chosen.acknowledges or acknowledgement.unavailable:
            moves.append(Move(acknowledge=acknowledgement))
        if chosen.questions is not None:
            asking = AskRequest(agent=self._turn.agent, questions=chosen.questions, state=state, asked_at=now)
            moves.append(Move(tell=Move.Tell(answers=(await self._retrieval.ask(asking)).answers)))
        if assessed.unmeasured:
            moves.append(Move(unmeasured=Move.Unmeasured(comparisons=assessed.unmeasured)))
        if chosen.request:
            moves.append(Move(request=chosen.request))
        if chosen.searches:
            moves += [*self._caveats(replied, state), await self._search(replied, state, understanding.wants_offer)]
        return state, moves

    async def _assess(self, before: DialogueState, message: Utterance, understanding: Understanding) -> AssessResult:
        request = AssessRequest(
            agent=self._turn.agent,
            revisions=revisions(before, understanding.changes, message.user),
            comparisons=understanding.comparisons,
            state=focused(before, understanding),
        )
        return await self._retrieval.assess(request) if request.revisions or request.comparisons else AssessResult()

    async def _acknowledge(self, understanding: Understanding) -> Move.Acknowledge:
        request = GetItemsRequest(agent=self._turn.agent, ids=[*understanding.accepted, *understanding.rejected])
        items = (await self._retrieval.get_items(request)).items if request.ids else []
        wanted = [item for item in items if item.id in understanding.accepted]
        return Move.Acknowledge(
            accepted=[item for item in wanted if not item.out_of_stock],
            unavailable=[item for item in wanted if item.out_of_stock],
            rejected=[item for item in items if item.id in understanding.rejected],
        )

    def _caveats(self, replied: DialogueState, state: DialogueState) -> list[Move]:
        """What shapes the search beyond this message, each said once."""
        told = list(group.conflicts(self._catalog, replied)) if replied.recommended else []
        fresh = [pair for pair in group.conflicts(self._catalog, state) if pair not in told]
        caveats = [Move(conflict=Move.Conflict(constraints=pair)) for pair in fresh[: group.MAX_NAMED_CONFLICTS]]
        if remembered := untold(replied, state):
            caveats.insert(0, Move(remind=Move.Remind(constraints=remembered)))
        return caveats

    async def _search(self, replied: DialogueState, state: DialogueState, wants_others: bool) -> Move:
        # The same request again can only be a request for other items.
        same_request = _request_in(replied) == _request_in(state)
        request = SearchRequest(
            agent=self._turn.agent,
            state=group.agreed(self._catalog, state, self._language),
            limit=self._catalog.offer_size,
            only_new=wants_others or same_request or replied.rejected != state.rejected,
        )
        found = await self._retrieval.search(request)
        return Move(offer=Move.Offer(items=found.items)) if found.items else Move(shortfall=found.shortfall)


def _unread(history: Sequence[Utterance], read_up_to: str) -> list[Utterance]:
    """If the message that was read last is gone, the bot's last reply marks the place."""
    marks = [position for position, each in enumerate(history, 1) if each.id == read_up_to]
    replies = [position for position, each in enumerate(history, 1) if each.role != ROLE_USER and read_up_to]
    return [each for each in history[(marks or replies or [0])[-1] :] if each.role == ROLE_USER]


def _request_in(state: DialogueState) -> set[object]:
    return {*state.wishes, *((each.key, each.value, each.operator) for each in state.constraints)}
