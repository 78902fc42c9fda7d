"""A message that nobody put to the bot gets a reply only if the reply helps."""

from collections.abc import Iterable

from kibitz.contracts.stored.v1.message_pb2 import File
from kibitz.contracts.stored.v1.turn_pb2 import Citation, Outcome
from kibitz.contracts.v1.response_pb2 import ReplyRequest
from kibitz.contracts.v1.state_pb2 import Assignment
from kibitz.dialogue import policy

# A wrong section costs more when nobody asked for one. docs/evaluation.md says how many are right above this score.
_SURE_WITHOUT_MODEL = 0.4


def is_worth_writing(request: ReplyRequest) -> bool:
    """False if there is nothing that a reply could cite or offer."""
    items = policy.items_of(request.moves, policy.offered_in(request.moves, None))
    return bool(items) or _any_of_the_agents(request.passages, request.context.uploads)


def shown_or_withheld(outcome: Outcome, assignment: Assignment) -> Outcome:
    """An outcome with no text ends the turn as cancelled, and leaves no reply in the history."""
    cited = [each for each in outcome.citations if outcome.usage.model_calls or each.score >= _SURE_WITHOUT_MODEL]
    is_grounded = outcome.items or _any_of_the_agents(cited, assignment.uploads)
    # With no model, "that did not work" finds the same section again.
    if is_grounded and all(outcome.text != each.text for each in assignment.history):
        return outcome
    return Outcome(agent=outcome.agent, usage=outcome.usage, notices=outcome.notices)


def _any_of_the_agents(sections: Iterable[Citation], uploads: Iterable[File]) -> bool:
    """A reply that rests only on the person's own file reads it back to them."""
    return bool({each.source for each in sections} - {file.name for file in uploads})
