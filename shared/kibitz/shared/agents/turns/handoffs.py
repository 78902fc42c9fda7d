"""The fixed words of a hand-off, and where it stands."""

from typing import Protocol

from kibitz.contracts.stored.v1.dialogue_state_pb2 import DialogueState
from kibitz.shared.agents.agent import Agent
from kibitz.shared.language.loader import LANGUAGES, language_data

LATE_REPLY_SECONDS = 7 * 24 * 3600
"""For so long, a request that nobody has answered stays in the inbox, and the page listens for a reply."""


class _Times(Protocol):
    opened_at: float
    waiting_since: float


def have_staff_joined(handoff: _Times) -> bool:
    """Their first answer ends the wait that began with the request."""
    return handoff.waiting_since != handoff.opened_at


def spoken_language(state: DialogueState, agent: Agent) -> str:
    """The person's, if there are words for it."""
    return state.language if state.language in LANGUAGES else agent.language


def phrase(language: str, key: str, /, **values: object) -> str:
    return str(language_data(language, f"handoffs.says.{key}")).format(**values)


def button(language: str, key: str) -> str:
    return str(language_data(language, f"handoffs.buttons.{key}"))
