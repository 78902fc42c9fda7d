"""What the bot understood before it handed over, and which question each of staff's replies answers."""

from dataclasses import dataclass
from enum import IntEnum, auto

from pydantic import BaseModel

from kibitz.contracts.stored.v1.command_pb2 import VERB_CHAT, VERB_CONSULT, VERB_HANDOFF
from kibitz.contracts.stored.v1.message_pb2 import ROLE_STAFF, ROLE_USER, Utterance
from kibitz.contracts.stored.v1.turn_pb2 import RESULT_SMALL_TALK, Outcome
from kibitz.contracts.v1.handoff_pb2 import HandoffDetails
from kibitz.gateway.http.web.exchanges import Chip, chip_of
from kibitz.gateway.turns.result import chosen_values, public_state
from kibitz.shared.agents.turns.results import MISSES
from kibitz.shared.language.addresses import address_in
from kibitz.shared.language.markdown import web_address
from kibitz.shared.language.text import words
from kibitz.shared.language.wordlists import in_any_language

_ASKING = {*in_any_language("requests.words.asking")}
_ITEMS_LISTED = 12
# A miss that is older than this, when they ask the bot something else, is not why they want a person.
_SITTING_SECONDS = 3600


class _Rank(IntEnum):
    """What the bot missed comes before "this is useless" and "is anyone there?"."""

    NONE = auto()
    ASKED = auto()
    WITH_THE_REQUEST = auto()
    MISSED = auto()
    MISSED_QUESTION = auto()


class ShownItem(BaseModel):
    name: str
    price: str
    link: str


class ChosenItem(BaseModel):
    name: str
    options: list[str]
    quantity: int


class Briefing(BaseModel):
    reason: str
    missed: list[str]
    constraints: list[Chip]
    shown: list[ShownItem]
    """The newest first."""
    basket: list[ChosenItem]
    chosen: list[str]
    """Where there is no basket."""
    questions: dict[str, str]
    """By the id of the staff message that answers it."""


@dataclass(frozen=True)
class Question:
    message: Utterance
    text: str
    agent: str


def briefing_of(details: HandoffDetails) -> Briefing:
    request = details.handoff.request
    turns = [(each.message, _outcome(details, each.message)) for each in details.messages]
    commands = _outcome(details, request).commands
    items = {item.id: item for _, outcome in reversed(turns) for item in outcome.items}
    return Briefing(
        reason=next((each.value for each in commands if each.verb == VERB_HANDOFF and each.value), request.text),
        missed=[message.text for message, outcome in turns if outcome.result in MISSES and message.text][-3:],
        constraints=[*map(chip_of, public_state(details.state).constraints)],
        shown=[ShownItem(name=it.name, price=it.price, link=web_address(it.link)) for it in items.values()][
            :_ITEMS_LISTED
        ],
        basket=[
            ChosenItem(name=line.name, options=[*chosen_values(line.options).values()], quantity=line.quantity)
            for line in details.state.basket
        ],
        chosen=[items[each].name for each in details.state.accepted if each in items and not details.state.basket],
        questions={reply: question.text for reply, question in questions_answered(details).items()},
    )


def questions_answered(details: HandoffDetails) -> dict[str, Question]:
    """Of what was asked since the reply before, the newest of the highest rank. With nothing, that reply's question."""
    answered: dict[str, Question] = {}
    question, rank = None, _Rank.NONE
    statements: list[Question] = []
    for stored in details.messages:
        message, outcome = stored.message, _outcome(details, stored.message)
        if message.role == ROLE_STAFF:
            rank = _Rank.NONE
            # A question may have nothing to mark it as one.
            if best := question or max(statements, key=lambda each: len(each.text), default=None):
                answered[message.id] = best
        elif message.role == ROLE_USER and (text := _question_in(message, outcome)):
            own = _rank_of(text, outcome)
            is_stale = question and outcome.commands and message.sent_at > question.message.sent_at + _SITTING_SECONDS
            if own >= rank or is_stale:
                question, rank = Question(message, text, outcome.agent), own
        elif outcome.handoff_id and not outcome.commands and message.text and not address_in(message.text):
            statements.append(Question(message, message.text, outcome.agent))
    return answered


def _rank_of(text: str, outcome: Outcome) -> _Rank:
    if outcome.handoff_id:
        return _Rank.WITH_THE_REQUEST if outcome.commands else _Rank.ASKED
    if outcome.result not in MISSES:
        return _Rank.ASKED
    return _Rank.MISSED_QUESTION if _is_question(text) else _Rank.MISSED


def _is_question(text: str) -> bool:
    return "?" in text or not _ASKING.isdisjoint(words(text)[:1])


def _question_in(message: Utterance, outcome: Outcome) -> str:
    """Empty if it asks for nothing but a person. No reader reads what is written to staff."""
    if not outcome.commands:
        return message.text if _is_question(message.text) or outcome.result in MISSES else ""
    parts = [each for each in outcome.commands if each.verb not in (VERB_HANDOFF, VERB_CHAT)]
    if consulted := [each.value or each.said for each in parts if each.verb == VERB_CONSULT]:
        return consulted[-1] if message.text else ""
    if outcome.result == RESULT_SMALL_TALK or not (parts or outcome.result in MISSES):
        return ""
    return message.text


def _outcome(details: HandoffDetails, message: Utterance) -> Outcome:
    return (details.outcomes.get(message.id) if message.role == ROLE_USER else None) or Outcome()
