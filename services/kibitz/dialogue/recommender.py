"""A catalog agent's part of a turn: from what was understood to the moves of the reply."""

from kibitz.contracts.v1.common_pb2 import DialogueState
from kibitz.contracts.v1.intent_pb2 import Understanding
from kibitz.contracts.v1.response_pb2 import Move
from kibitz.contracts.v1.retrieval_pb2 import AskRequest, AssessRequest, AssessResult, GetItemsRequest, SearchRequest
from kibitz.contracts.v1.retrieval_rpc import RetrievalClient
from kibitz.contracts.v1.turn_pb2 import TurnContext
from kibitz.dialogue.constraints import revisions
from kibitz.dialogue.policy import plan
from kibitz.dialogue.updates import after_message, focused, handed_to
from kibitz.shared.agents.agent import CatalogSpec


class Recommender:
    def __init__(self, retrieval: RetrievalClient, catalog: CatalogSpec, turn: TurnContext) -> None:
        self._retrieval = retrieval
        self._catalog = catalog
        self._turn = turn

    async def decide(
        self, before: DialogueState, understanding: Understanding, now: float
    ) -> tuple[DialogueState, list[Move]]:
        """The state after the message, and what to say."""
        if understanding.starts_over:
            before = handed_to(DialogueState(), before.delegate, self._catalog)
        assessed = await self._assess(before, understanding)
        state = after_message(self._catalog, before, self._turn.message, understanding, assessed)
        chosen = plan(self._catalog, state, understanding, assessed)

        moves = []
        if chosen.acknowledges:
            moves.append(await self._acknowledge(understanding))
        if chosen.questions is not None:
            asking = AskRequest(agent=self._turn.agent, questions=chosen.questions, state=state, asked_at=now)
            moves.append(Move(tell=Move.Tell(answers=(await self._retrieval.ask(asking)).answers)))
        if assessed.unmeasured:
            moves.append(Move(unmeasured=Move.Unmeasured(comparisons=assessed.unmeasured)))
        if chosen.request:
            moves.append(Move(request=chosen.request))
        if chosen.searches:
            moves.append(await self._search(before, state))
        return state, moves or [Move(chat=Move.Chat())]

    async def _assess(self, before: DialogueState, understanding: Understanding) -> AssessResult:
        request = AssessRequest(
            agent=self._turn.agent,
            revisions=revisions(before, understanding.changes),
            comparisons=understanding.comparisons,
            state=focused(before, understanding),
        )
        return await self._retrieval.assess(request) if request.revisions or request.comparisons else AssessResult()

    async def _acknowledge(self, understanding: Understanding) -> Move:
        request = GetItemsRequest(agent=self._turn.agent, ids=[*understanding.accepted, *understanding.rejected])
        items = (await self._retrieval.get_items(request)).items
        accepted = [item for item in items if item.id in understanding.accepted]
        rejected = [item for item in items if item.id in understanding.rejected]
        return Move(acknowledge=Move.Acknowledge(accepted=accepted, rejected=rejected))

    async def _search(self, before: DialogueState, state: DialogueState) -> Move:
        # The same request again can only be a request for other items.
        same_request = before.constraints == state.constraints and before.wishes == state.wishes
        only_new = same_request or before.rejected != state.rejected
        request = SearchRequest(agent=self._turn.agent, state=state, limit=self._catalog.offer_size, only_new=only_new)
        found = await self._retrieval.search(request)
        return Move(offer=Move.Offer(items=found.items)) if found.items else Move(shortfall=found.shortfall)
