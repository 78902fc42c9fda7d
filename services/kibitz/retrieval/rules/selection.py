"""Applies a conversation's constraints to the catalog, and finds out why nothing fits."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, islice

import numpy as np
from numpy.typing import NDArray

from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_NOT, STRENGTH_SOFT, Constraint
from kibitz.contracts.v1.retrieval_pb2 import Relaxation
from kibitz.retrieval.rules.location.filter import LocationFilter
from kibitz.retrieval.rules.numbers.filter import RangeFilter
from kibitz.retrieval.rules.rulebook import Rule, Rulebook
from kibitz.shared.agents.turns.commands import range_of
from kibitz.shared.extensions import Mask, Verdict
from kibitz.shared.language.loader import language_data

_MOST_TRIES_OF_A_SIZE = 60


@dataclass(frozen=True)
class Selection:
    """Every array is by item position."""

    allowed: Mask
    certain: Mask
    """Allowed, with no hard constraint's value unknown."""
    loose: Mask
    """Passes a filter only by a word used in another sense: "dress" in `Dress Shirts`."""
    preference: NDArray[np.float64]
    """From 0 to 1: how well the item's fields meet the constraints that rank but do not filter."""
    distance_km: NDArray[np.float64] | None
    """NaN for an item with no coordinates."""
    bound_keys: frozenset[str]
    """The conversation's keys whose values are places or numbers."""
    unknown_by_key: dict[str, Mask]

    def unknown(self, position: int) -> list[str]:
        return [key for key, unknown in self.unknown_by_key.items() if unknown[position]]


def select(
    rulebook: Rulebook, constraints: Sequence[Constraint], offerable: Mask, reach: Mask | None = None
) -> Selection:
    """With `reach`, the circle round a place is widened until it holds one of those items."""
    stated = [each for each in constraints if each.value.strip()]
    rules = rulebook.rules_for([each.key for each in stated], [each.key for each in stated if _is_interval(each)])
    selector = _Selector(offerable, offerable if reach is None else reach)
    # Exclusions go first, so that a filter that widens when nothing matches sees what is really left.
    for unwanted, soft in ((True, False), (False, False), (True, True), (False, True)):
        as_strong = [each for each in stated if (each.strength == STRENGTH_SOFT) == soft]
        alike = [each for each in as_strong if (each.operator == OPERATOR_NOT) == unwanted]
        for rule in rules:
            own = [each for each in alike if each.key in rule.keys]
            if own and not (rule.demands_only and (soft or unwanted)):
                selector.apply(rule, own, unwanted, soft)
    return Selection(
        allowed=selector.allowed,
        certain=selector.certain,
        loose=selector.loose,
        preference=np.mean(selector.preferences, axis=0) if selector.preferences else np.zeros(len(offerable)),
        distance_km=selector.distance_km,
        bound_keys=frozenset(key for rule in rules if rule.is_bound for key in rule.keys),
        unknown_by_key=selector.unknown_by_key,
    )


def _is_interval(constraint: Constraint) -> bool:
    amounts = range_of(constraint)
    return constraint.relative or (amounts is not None and not amounts.is_point)


class _Selector:
    def __init__(self, offerable: Mask, reach: Mask) -> None:
        self._reach = reach
        self.allowed = offerable.copy()
        self.certain = offerable.copy()
        self.loose = np.zeros_like(offerable)
        self.preferences: list[NDArray[np.float64]] = []
        self.distance_km: NDArray[np.float64] | None = None
        self.unknown_by_key: dict[str, Mask] = {}

    def apply(self, rule: Rule, constraints: Sequence[Constraint], unwanted: bool, soft: bool) -> None:
        verdict = self._verdict(rule, constraints, unwanted)
        if self.distance_km is None:
            self.distance_km = verdict.distance_km
        filters = not soft and (unwanted or not rule.excludes_only)
        if verdict.closeness is not None or not filters:
            degree = verdict.matches.astype(float) if verdict.closeness is None else verdict.closeness
            self.preferences.append(np.where(verdict.unknown, 0, 1 - degree) if unwanted else degree)
        if filters:
            unknown = verdict.unknown & ~verdict.matches
            self.allowed &= ~verdict.matches if unwanted else verdict.matches | unknown
            self.certain &= self.allowed & ~unknown
            if verdict.loose is not None and not unwanted:
                self.loose |= verdict.loose
            for key in dict.fromkeys(each.key for each in constraints):
                self.unknown_by_key[key] = self.unknown_by_key.get(key, False) | unknown

    def _verdict(self, rule: Rule, constraints: Sequence[Constraint], unwanted: bool) -> Verdict:
        if isinstance(rule.filter, RangeFilter):
            return rule.filter.unwanted(constraints) if unwanted else rule.filter.wanted(constraints, self.certain)
        values = [each.value for each in constraints]
        candidates = self.certain & self._reach if isinstance(rule.filter, LocationFilter) else self.certain
        return rule.filter.unwanted(values) if unwanted else rule.filter.wanted(values, candidates)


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
    joiner = f" {language_data(language, 'grammar.and')[0]} "
    return Relaxation(key=joiner.join(keys), values=values, item_count=item_count)
