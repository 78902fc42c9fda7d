"""Puts an assessment's results into a search's state, so that one call can both assess a message and search."""

from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_IS, OPERATOR_NOT, Constraint, DialogueState
from kibitz.contracts.v1.retrieval_pb2 import AssessRequest, AssessResult
from kibitz.shared.platform.repeated_fields import keep_only


def apply_assessment(state: DialogueState, asked: AssessRequest, assessed: AssessResult) -> None:
    """Merged values and bounds replace their key's. `dialogue` has the full rules, and checks the result by them."""
    said = {each.key: each.new for each in asked.revisions}
    for assessment in assessed.assessments:
        if assessment.merged:
            _replace(state, assessment.key, [_wanted(each, said[assessment.key][0]) for each in assessment.merged])
    for bound in assessed.bounds:
        _replace(state, bound.key, [bound])


def _wanted(merged: Constraint, said: Constraint) -> Constraint:
    bounds = merged.bounds if merged.HasField("bounds") else None
    return Constraint(key=said.key, value=merged.value, bounds=bounds, operator=OPERATOR_IS, strength=said.strength)


def _replace(state: DialogueState, key: str, new: list[Constraint]) -> None:
    old = [it for it in state.constraints if it.key == key and it.operator != OPERATOR_NOT and not it.remembered]
    if [each.value for each in old] != [each.value for each in new]:
        keep_only(state.constraints, lambda each: each not in old)
        state.constraints.extend(new)
