"""Checks the model's changes of constraints against the message and the catalog."""

from collections.abc import Sequence

from kibitz.contracts.v1.common_pb2 import (
    INTENT_PROVIDE_PREFERENCE,
    OPERATOR_IS,
    STRENGTH_SOFT,
    Constraint,
)
from kibitz.contracts.v1.intent_pb2 import CHANGE_REMOVE, CHANGE_SET, ConstraintChange, Understanding
from kibitz.intent.context import Context
from kibitz.intent.domain.classifier import Act
from kibitz.intent.domain.domain import Domain
from kibitz.intent.domain.keys import Key
from kibitz.intent.domain.likeness import best
from kibitz.intent.local.clauses import Clause
from kibitz.intent.local.draft import Manner
from kibitz.intent.local.phrases import Stance
from kibitz.intent.local.waivers import removal
from kibitz.intent.model.answer import Change
from kibitz.intent.tokens import plain_words, written

_MOST_CHANGES = 12
_LONGEST_VALUE = 80
# Cosine similarities: of a value to the words that imply it, and to what is known of its key.
_IMPLIED = 0.4
_PLAUSIBLE = 0.3


def add_changes(
    understanding: Understanding, changes: Sequence[Change], clauses: Sequence[Clause], context: Context, domain: Domain
) -> None:
    requests = [clause for clause in clauses if clause.act in (Act.PREFER, Act.OFFER)]
    before = len(understanding.changes)
    for change in changes[:_MOST_CHANGES] if requests and not understanding.starts_over else ():
        key = domain.keys.all.get(change.key) or domain.keys.all.get(change.key.lower().replace("_", " "))
        value = " ".join(change.value.lower().split())
        if key is None or len(value) > _LONGEST_VALUE:
            continue
        if change.how == "drop":
            _drop(understanding, key, value, requests, context, domain)
        elif value and _is_plausible(key, value, domain):
            _add(understanding, key, change.model_copy(update={"value": value}), requests, context, domain)
    if len(understanding.changes) > before and INTENT_PROVIDE_PREFERENCE not in understanding.intents:
        understanding.intents.insert(0, INTENT_PROVIDE_PREFERENCE)


def _bases(text: str, domain: Domain) -> set[str]:
    words = plain_words(text)
    return {domain.wording.base(word) for word in [each for each in words if domain.wording.is_content(each)] or words}


def _said(requests: Sequence[Clause], domain: Domain) -> set[str]:
    return {domain.wording.base(token.word) for clause in requests for token in clause.tokens}


def _is_plausible(key: Key, value: str, domain: Domain) -> bool:
    general = domain.keys.nouns | domain.keys.labels.keys() | domain.keys.described
    if _bases(value, domain) <= general or not any(map(domain.wording.is_content, plain_words(value))):
        return key.name == domain.keys.price and any(each.is_a("cheap", "dear") for each in domain.wording.read(value))
    if term := domain.vocabulary.term(plain_words(value)):
        return term.key == key.name or bool(domain.vocabulary.items_passing(key, value))
    if key.name == domain.keys.catch_all:
        return True
    vector = domain.encoder.encode([value])[0]
    scores = domain.vocabulary.likeness.scores(vector)
    score = domain.topics.scores(vector)["place"] if key.name == domain.keys.place else scores.get(key.name, 0)
    return score > max(_PLAUSIBLE, best(scores)[1] - 0.1)


def _drop(
    understanding: Understanding, key: Key, value: str, requests: Sequence[Clause], context: Context, domain: Domain
) -> None:
    """Only what the message speaks of, and says nothing else about, is dropped."""
    held = [each.value for each in context.wanted(key.name) if value in ("", each.value)]
    of_key = [each for each in understanding.changes if each.constraint.key == key.name]
    # The local reading takes "ditch the terrace" as asking for it again.
    restated = [each for each in of_key if each.change == CHANGE_SET and each.constraint.value == value]
    is_spoken_of = _bases(" ".join([key.name, *held]), domain) & _said(requests, domain)
    if held and of_key == restated and is_spoken_of:
        for each in restated:
            understanding.changes.remove(each)
        understanding.changes.append(removal(key.name, value))


def _add(
    understanding: Understanding, key: Key, change: Change, requests: Sequence[Clause], context: Context, domain: Domain
) -> None:
    bases = _bases(change.value, domain)
    found = [each for each in understanding.changes if bases & _bases(each.constraint.value, domain)]
    wishes = [wish for wish in understanding.wishes if bases == _bases(wish, domain)]
    if found:
        _rekey(found[0].constraint, key, change.value, domain)
    elif any(bases & _bases(each.value, domain) for each in context.state.constraints):
        return
    elif bases <= _said(requests, domain) and not any(clause.has("waive") for clause in requests):
        is_unwanted = change.how == "avoid"
        if is_unwanted <= any(clause.is_negative for clause in requests):
            is_hard = change.how != "prefer" and _can_filter(key, change.value, domain)
            _append(
                understanding, key, change.value, Manner(Stance.UNWANTED if is_unwanted else Stance.WANTED, not is_hard)
            )
            understanding.wishes[:] = [wish for wish in understanding.wishes if wish not in wishes]
    elif change.how != "avoid" and _is_implied(key, change.value, understanding, context, domain, requests):
        # What nobody said may rank items, and never excludes one.
        _append(understanding, key, change.value, Manner(is_soft=True))


def _rekey(constraint: Constraint, key: Key, value: str, domain: Domain) -> None:
    """The model knows a key for a phrase that the local reading could only keep as a leftover."""
    is_leftover = constraint.key == domain.keys.catch_all and _bases(constraint.value, domain) == _bases(value, domain)
    if is_leftover and key.name != constraint.key and not key.is_numeric:
        constraint.key, constraint.value = key.name, value
        if not _can_filter(key, value, domain):
            constraint.strength = STRENGTH_SOFT


def _can_filter(key: Key, value: str, domain: Domain) -> bool:
    return not key.word_filter or bool(domain.vocabulary.items_passing(key, value))


def _is_implied(
    key: Key, value: str, understanding: Understanding, context: Context, domain: Domain, requests: Sequence[Clause]
) -> bool:
    is_taken = any(each.constraint.key == key.name for each in understanding.changes) or (
        not key.cumulative and context.wanted(key.name)
    )
    if is_taken or key.name == domain.keys.place or any(map(str.isdigit, value)):
        return False
    positive = [clause for clause in requests if not clause.is_negative and not clause.has("waive")]
    wanted = [
        each.constraint.value
        for each in understanding.changes
        if each.change != CHANGE_REMOVE and each.constraint.operator == OPERATOR_IS
        if each.constraint.key != domain.keys.place
        # A dish implies its cuisine. A cuisine that the catalog knows implies no one dish.
        if not (key.cumulative and domain.vocabulary.items_passing(key, each.constraint.value))
    ]
    unexplained = [written(clause.tokens) for clause in positive if any(token.is_free for token in clause.tokens)]
    vectors = domain.encoder.encode([value, *wanted, *understanding.wishes, *unexplained])
    return bool((vectors[1:] @ vectors[0] > _IMPLIED).any())


def _append(understanding: Understanding, key: Key, value: str, manner: Manner) -> None:
    understanding.changes.append(ConstraintChange(change=CHANGE_SET, constraint=manner.constraint(key.name, value)))
