"""Holds one side of a conversation with the intent service's own code, for the evaluations of understanding."""

from collections.abc import Sequence

from kibitz.contracts.v1.common_pb2 import DialogueState, Utterance
from kibitz.contracts.v1.intent_pb2 import Understanding
from kibitz.contracts.v1.retrieval_pb2 import AssessResult
from kibitz.dialogue.updates import after_message
from kibitz.intent.context import Context
from kibitz.intent.domain.domain import Domain
from kibitz.intent.understanding import understand
from kibitz.shared.agents.bundle import Bundle
from kibitz.shared.encoders.load import encoder_for
from kibitz.shared.model.client import ModelClient
from kibitz.shared.settings import Settings


class Reader:
    def __init__(self, bundle: Bundle, settings: Settings) -> None:
        assert bundle.agent.catalog
        self.agent, self.catalog = bundle.agent, bundle.agent.catalog
        encoder = encoder_for(self.agent, settings)
        self.domain = Domain(self.catalog, self.agent.language, bundle.items, bundle.reviews, encoder)

    async def understand(
        self, text: str, state: DialogueState, model: ModelClient | None = None, history: Sequence[Utterance] = ()
    ) -> Understanding:
        return await understand(text, Context.of(state, history, self.domain.items), self.domain, self.agent, model)

    def state_after(self, state: DialogueState, understanding: Understanding) -> DialogueState:
        state = DialogueState() if understanding.starts_over else state
        return after_message(self.catalog, state, Utterance(id="now", user="user"), understanding, AssessResult())
