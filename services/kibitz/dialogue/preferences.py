"""Lasting preferences from memory. They enter the state afresh at every turn, so a forgotten one is gone at once."""

from collections.abc import Sequence
from copy import deepcopy

from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_NOT, STRENGTH_SOFT, Constraint, DialogueState
from kibitz.shared.agents.agent import CatalogSpec
from kibitz.shared.language.text import fold
from kibitz.shared.platform.repeated_fields import keep_only


def with_preferences(catalog: CatalogSpec, before: DialogueState, preferences: Sequence[Constraint]) -> DialogueState:
    """Adds the remembered preferences that nothing said in this conversation overrules."""
    state = deepcopy(before)
    keep_only(state.constraints, lambda each: not each.remembered)
    said = list(state.constraints)
    for preference in preferences:
        overruled = {fold(each.value) for each in (*said, *state.set_aside) if each.speaker == preference.speaker}
        if not catalog.constraint(preference.key) or fold(preference.value) in overruled:
            continue
        competes = preference.operator != OPERATOR_NOT and _has_alternative(catalog, preference, said)
        if competes and preference.strength == STRENGTH_SOFT:
            continue
        remembered = state.constraints.add()
        remembered.CopyFrom(preference)
        remembered.remembered = True
        if competes:
            # Values under one filter are alternatives: as a hard one it would let in what was not asked for.
            remembered.strength = STRENGTH_SOFT
    return state


def _has_alternative(catalog: CatalogSpec, preference: Constraint, said: Sequence[Constraint]) -> bool:
    spec = catalog.constraint(preference.key)
    keys = {key for each in catalog.filters if preference.key in each.keys for key in each.keys}
    if spec and not spec.cumulative:
        keys.add(spec.key)
    return any(each.key in keys and each.speaker and each.operator != OPERATOR_NOT for each in said)


def unmentioned_preferences(before: DialogueState, state: DialogueState) -> list[Constraint]:
    """The remembered preferences that no offer has mentioned yet."""
    told = before.constraints if before.recommended else []
    return [each for each in state.constraints if each.remembered and each not in told]
