"""A request taken apart into the things that an item must each satisfy."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_NOT, STRENGTH_SOFT, Constraint, DialogueState
from kibitz.retrieval.index.probe import Probe, Prober
from kibitz.retrieval.sentiment.lexicon import SentimentLexicon
from kibitz.shared.agents.agent import CatalogSpec
from kibitz.shared.language.text import fold, words
from kibitz.shared.quantities import find_ranges

MAX_ASPECTS = 24

_HARD, _SOFT = 1.0, 0.5
_WORD_OR_BREAK = re.compile(r"(?<!\S)[^\W\d_]+(?!\S)|[,;.!?](?!\S)")


@dataclass(frozen=True)
class Aspect:
    text: str
    probe: Probe
    weight: float
    unwanted: bool = False
    explained: bool = True
    """Whether the reply speaks of it."""
    key: str = ""

    @property
    def excludes(self) -> bool:
        return self.unwanted and self.weight == _HARD


def aspects_of(
    query: str, state: DialogueState, bound_keys: Collection[str], spec: CatalogSpec, prober: Prober
) -> list[Aspect]:
    """Past `MAX_ASPECTS` of a kind, the oldest constraints and wishes and the last parts of a query do not rank."""
    worded = [each for each in state.constraints if each.key not in bound_keys and not each.HasField("bounds")]
    constraints = [each for each in worded if _has_words(each.value, prober)]
    aspects = [
        *(_of_constraint(constraint, spec, prober) for constraint in constraints[-MAX_ASPECTS:]),
        *(Aspect(wish, prober.probe(wish), _SOFT) for wish in state.wishes[-MAX_ASPECTS:] if _has_words(wish, prober)),
        *_of_query(query.strip(), prober),
    ]
    distinct: dict[tuple[str, bool], Aspect] = {}
    for aspect in sorted(aspects, key=lambda aspect: -aspect.weight):
        distinct.setdefault((fold(aspect.text), aspect.unwanted), aspect)
    return list(distinct.values())


def _has_words(value: str, prober: Prober) -> bool:
    """False for a mere bound, such as "under 15 minutes", which no sentence can be matched with."""
    for found in reversed(find_ranges(value, prober.lexicon.language.code)):
        value = value[: found.start] + value[found.end :]
    return bool(words(value))


def _of_constraint(constraint: Constraint, spec: CatalogSpec, prober: Prober) -> Aspect:
    unwanted = constraint.operator == OPERATOR_NOT
    definition = spec.constraint(constraint.key)
    return Aspect(
        text=constraint.value,
        probe=prober.probe(constraint.value),
        weight=_SOFT if constraint.strength == STRENGTH_SOFT else _HARD,
        unwanted=unwanted,
        explained=not unwanted and (definition is None or definition.in_explanation),
        key=constraint.key,
    )


def _of_query(query: str, prober: Prober) -> list[Aspect]:
    if not query:
        return []
    parts = [part for part in _parts(query, prober.lexicon) if prober.subject(part)][:MAX_ASPECTS]
    if len(parts) < 2:
        return [Aspect(query, prober.probe(query), _HARD)]
    # The whole counts as well, for its parts may be one thing: "salt and pepper".
    whole = Aspect(query, prober.probe(query), _HARD, explained=False)
    return [*(Aspect(part, prober.probe(part), _HARD) for part in parts), whole]


def _parts(query: str, lexicon: SentimentLexicon) -> Iterator[str]:
    start = 0
    for found in _WORD_OR_BREAK.finditer(query):
        word = fold(found[0])
        if not word.isalpha() or word in lexicon.joiners or word in lexicon.exclusions:
            yield query[start : found.start()].strip()
            start = found.start() if word in lexicon.exclusions else found.end()
    yield query[start:].strip()
