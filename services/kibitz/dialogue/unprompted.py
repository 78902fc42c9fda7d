"""A message that nobody put to the bot gets a reply only if the reply helps."""

from collections.abc import Iterable

from kibitz.contracts.stored.v1.message_pb2 import File
from kibitz.contracts.stored.v1.turn_pb2 import (
    RESULT_ANSWERED,
    RESULT_NOT_KNOWN,
    RESULT_NOTHING_FITS,
    RESULT_UNSPECIFIED,
    Citation,
    Outcome,
    Result,
)
from kibitz.contracts.v1.response_pb2 import Move, ReplyRequest
from kibitz.contracts.v1.state_pb2 import Assignment
from kibitz.dialogue import policy

# A wrong section costs more when nobody asked for one. docs/evaluation.md says how many are right above this score.
_SURE_WITHOUT_MODEL = 0.4
_ASKING = {"consult", "task", "tell", "survey", "no_match", "unmeasured"}


def is_worth_writing(request: ReplyRequest) -> bool:
    """False if there is nothing that a reply could cite or offer, and nobody to call."""
    if any(move.HasField("handoff") for move in request.moves):
        return True
    items = policy.items_of(request.moves, policy.offered_in(request.moves, None))
    return bool(items) or _any_of_the_agents(request.passages, request.context.uploads)


def result_of_silence(moves: Iterable[Move]) -> Result:
    """Chatter has none, and so is not counted."""
    return RESULT_NOT_KNOWN if any(move.WhichOneof("kind") in _ASKING for move in moves) else RESULT_UNSPECIFIED


def shown_or_withheld(outcome: Outcome, assignment: Assignment) -> Outcome:
    """An outcome with no text ends the turn as cancelled, and leaves no reply in the history."""
    cited = [each for each in outcome.citations if outcome.usage.model_calls or each.score >= _SURE_WITHOUT_MODEL]
    is_grounded = outcome.items or outcome.answer_ids or _any_of_the_agents(cited, assignment.uploads)
    # With no model, "that did not work" finds the same section again.
    if is_grounded and all(outcome.text != each.text for each in assignment.history):
        return outcome
    was_asked = outcome.result in (RESULT_ANSWERED, RESULT_NOT_KNOWN, RESULT_NOTHING_FITS)
    result = RESULT_NOT_KNOWN if was_asked else RESULT_UNSPECIFIED
    return Outcome(agent=outcome.agent, usage=outcome.usage, notices=outcome.notices, result=result)


def _any_of_the_agents(sections: Iterable[Citation], uploads: Iterable[File]) -> bool:
    """A reply that rests only on the person's own file reads it back to them."""
    return bool({each.source for each in sections} - {file.name for file in uploads})
