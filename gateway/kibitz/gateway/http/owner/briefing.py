"""What the bot understood before it handed over, and which question each of staff's replies answers."""

from dataclasses import dataclass

from pydantic import BaseModel

from kibitz.contracts.stored.v1.command_pb2 import VERB_CHAT, VERB_CONSULT, VERB_HANDOFF
from kibitz.contracts.stored.v1.message_pb2 import ROLE_STAFF, ROLE_USER, Utterance
from kibitz.contracts.stored.v1.turn_pb2 import RESULT_HANDED_OVER, RESULT_SMALL_TALK, Outcome
from kibitz.contracts.v1.handoff_pb2 import HandoffDetails
from kibitz.gateway.http.web.exchanges import Chip, chip_of
from kibitz.gateway.turns.result import chosen_values, public_state
from kibitz.shared.agents.turns.results import MISSES
from kibitz.shared.language.markdown import web_address

_ITEMS_LISTED = 12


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
    """What the bot missed comes before "is anyone there?", and gives way to what is asked once staff have joined."""
    answered: dict[str, Question] = {}
    missed = asked = None
    have_staff_joined = False
    for stored in details.messages:
        message, outcome = stored.message, _outcome(details, stored.message)
        if message.role == ROLE_STAFF:
            have_staff_joined = True
            if question := missed or asked:
                answered[message.id] = question
        elif message.role == ROLE_USER and (text := _question_in(message, outcome)):
            is_for_staff = outcome.result == RESULT_HANDED_OVER and not outcome.commands
            asked = Question(message, text, outcome.agent)
            if not is_for_staff and (outcome.result in MISSES or outcome.handoff_id):
                missed = asked
            elif have_staff_joined:
                missed = None
            have_staff_joined &= is_for_staff
    return answered


def _question_in(message: Utterance, outcome: Outcome) -> str:
    """Empty if it asks for nothing but a person. No reader reads what is written to staff."""
    if not outcome.commands:
        return message.text if "?" in message.text or outcome.result in MISSES else ""
    parts = [each for each in outcome.commands if each.verb not in (VERB_HANDOFF, VERB_CHAT)]
    if consulted := [each.value for each in parts if each.verb == VERB_CONSULT and each.value]:
        return consulted[-1] if message.text else ""
    if outcome.result == RESULT_SMALL_TALK or not (parts or outcome.result in MISSES):
        return ""
    return message.text


def _outcome(details: HandoffDetails, message: Utterance) -> Outcome:
    return (details.outcomes.get(message.id) if message.role == ROLE_USER else None) or Outcome()
