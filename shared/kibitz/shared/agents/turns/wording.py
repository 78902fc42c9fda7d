"""A constraint in the words that a person would use."""

from kibitz.contracts.stored.v1.dialogue_state_pb2 import Constraint
from kibitz.shared.language.fields import truth
from kibitz.shared.quantities import parse_range


def worded(constraint: Constraint, language: str) -> str:
    """The value, with its key only if it means nothing alone: "size 9", "waterproof"."""
    amounts = parse_range(constraint.value, language)
    if truth(constraint.value) and not amounts:
        return constraint.key
    is_bare = not amounts.unit if amounts else truth(constraint.value) is False
    return f"{constraint.key} {constraint.value}".strip() if is_bare else constraint.value
