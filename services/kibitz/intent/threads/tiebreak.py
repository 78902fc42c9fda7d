"""Asks the model about a message that the bot must answer, when the scorer is unsure."""

import json
import logging
from pathlib import Path

from pydantic import BaseModel

from kibitz.contracts.stored.v1.message_pb2 import ROLE_ASSISTANT, ROLE_STAFF, Usage, Utterance
from kibitz.intent.threads.sorter import NEW, Guess, ThreadSorter
from kibitz.shared.agents.agent import Agent
from kibitz.shared.language.markdown import clip
from kibitz.shared.models.chat.client import ModelClient
from kibitz.shared.models.chat.messages import Message
from kibitz.shared.platform.bus.deadline import deadline
from kibitz.shared.platform.bus.payer import charged_to, payer_for_all
from kibitz.shared.platform.errors import DeadlineError, ModelError

log = logging.getLogger(__name__)

_INSTRUCTIONS = Path(__file__).with_name("tiebreak.txt").read_text()
_CANDIDATES = 3
_LINES_SHOWN = 4
# The rest of the channel waits to be sorted meanwhile.
_TIMEOUT_SECONDS = 5


class ChosenConversation(BaseModel):
    conversation: int


def _shown(message: Utterance) -> str:
    speaker = {ROLE_ASSISTANT: "bot", ROLE_STAFF: "staff"}.get(message.role, message.name or message.user)
    return f"{speaker}: {clip(message.text, 200)}"


async def ask_model(guess: Guess, sorter: ThreadSorter, position: int, agent: Agent, model: ModelClient) -> str:
    candidates = [conversation for conversation, _ in guess.chances if conversation != NEW][:_CANDIDATES]
    endings = {
        number: [
            _shown(sorter.messages[each].message) for each in sorter.before(position, conversation)[-_LINES_SHOWN:]
        ]
        for number, conversation in enumerate(candidates, 1)
    }
    question = json.dumps(
        {"conversations": endings, "message": _shown(sorter.messages[position].message)}, ensure_ascii=False
    )
    prompt = [Message("system", _INSTRUCTIONS), Message("user", question)]
    try:
        async with deadline(_TIMEOUT_SECONDS, "Placing a message"):
            with charged_to(payer_for_all([sorter.messages[position].message.user])):
                choice = await model.structured(
                    prompt, ChosenConversation, agent=agent, usage=Usage(), role="understand"
                )
    except (ModelError, DeadlineError) as error:
        log.warning("The scorer's guess stands: %s", error)
        return guess.best
    return dict(enumerate([NEW, *candidates])).get(choice.conversation, guess.best)
