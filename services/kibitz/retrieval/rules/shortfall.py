"""Finds out why nothing fits."""

from collections.abc import Sequence
from itertools import combinations, islice

from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_NOT, STRENGTH_SOFT, Constraint
from kibitz.contracts.v1.retrieval_pb2 import Relaxation
from kibitz.retrieval.rules.rulebook import Rulebook
from kibitz.retrieval.rules.selection import select
from kibitz.shared.extensions import Mask
from kibitz.shared.language.loader import language_data

_MOST_TRIES_OF_A_SIZE = 60


def relaxations(rulebook: Rulebook, constraints: Sequence[Constraint], offerable: Mask) -> list[Relaxation]:
    """Each key whose removal lets items through. If none does alone, the fewest keys that do, named as one."""
    hard = [each for each in constraints if each.strength != STRENGTH_SOFT]
    keys = list(select(rulebook, hard, offerable).unknown_by_key)
    for size in range(1, len(keys) + 1):
        found = []
        for dropped in islice(combinations(keys, size), _MOST_TRIES_OF_A_SIZE):
            allowed = select(rulebook, [each for each in hard if each.key not in dropped], offerable).allowed
            if allowed.any():
                found.append(_relaxation(dropped, hard, int(allowed.sum()), rulebook.catalog.language))
        if found:
            return sorted(found, key=lambda relaxation: -relaxation.item_count)
    return []


def worded(constraint: Constraint, language: str) -> str:
    """Such as "blue", or "not blue"."""
    negation: str = language_data(language, "replies.not")
    return negation.format(value=constraint.value) if constraint.operator == OPERATOR_NOT else constraint.value


def _relaxation(keys: Sequence[str], hard: Sequence[Constraint], item_count: int, language: str) -> Relaxation:
    values = [worded(each, language) for key in keys for each in hard if each.key == key]
    return Relaxation(
        key=f" {language_data(language, 'grammar.and')[0]} ".join(keys), values=values, item_count=item_count
    )
