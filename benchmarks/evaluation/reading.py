"""Holds one side of a conversation with the intent service's own code, for the evaluations of understanding."""

from collections.abc import Sequence

from kibitz.contracts.stored.v1.command_pb2 import Reading
from kibitz.contracts.stored.v1.dialogue_state_pb2 import DialogueState
from kibitz.contracts.stored.v1.message_pb2 import Utterance
from kibitz.contracts.v1.intent_pb2 import UnderstandRequest
from kibitz.contracts.v1.retrieval_pb2 import AssessResult
from kibitz.dialogue.commands import plan_of
from kibitz.dialogue.state_updates import after_request, for_new_request
from kibitz.intent.domain.domain import Domain
from kibitz.intent.understanding import understand
from kibitz.shared.agents.bundle import Bundle
from kibitz.shared.models.chat.client import ModelClient
from kibitz.shared.models.encoders.loader import encoder_for
from kibitz.shared.platform.settings import Settings


class Reader:
    def __init__(self, bundle: Bundle, settings: Settings) -> None:
        assert bundle.agent.catalog
        self.agent, self.catalog = bundle.agent, bundle.agent.catalog
        encoder = encoder_for(self.agent, settings)
        self.domain = Domain(self.catalog, self.agent.language, bundle.items, bundle.reviews, encoder)

    async def understand(
        self, text: str, state: DialogueState, model: ModelClient | None = None, history: Sequence[Utterance] = ()
    ) -> Reading:
        return await understand(
            UnderstandRequest(text=text, state=state, history=history), self.agent, self.domain, model
        )

    def state_after(self, state: DialogueState, reading: Reading) -> DialogueState:
        plan, message = plan_of(reading.commands), Utterance(id="now", user="user")
        state = DialogueState() if plan.restarts else state
        for request in plan.requests:
            state = for_new_request(self.catalog, state, message.user) if request.is_new else state
            state = after_request(self.catalog, state, message, request, AssessResult())
        return state
