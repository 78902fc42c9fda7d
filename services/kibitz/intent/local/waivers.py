"""Finds the constraints that a person drops: "price doesn't matter", "anywhere", or by a change of mind."""

from collections.abc import Container, Iterator, Sequence

from kibitz.contracts.stored.v1.command_pb2 import VERB_DROP, VERB_PREFER, VERB_REQUIRE, Command
from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_IS, OPERATOR_NOT, Constraint
from kibitz.intent.context import ReadingContext
from kibitz.intent.domain.domain import Domain
from kibitz.intent.local.clauses import Clause
from kibitz.intent.local.phrases import label_of, phrases_in
from kibitz.intent.local.values import value_of
from kibitz.intent.tokens import Amount, PlaceName, Term, token_at

# Of the items that fit a new value, the share that must fit an old one for the two to belong together.
_COMPATIBLE = 0.1


def is_waiver(clause: Clause, context: ReadingContext, domain: Domain) -> bool:
    if clause.has("waive") or _lifts_exclusion(clause, context):
        return True
    # "I'm not vegan anymore" and "I no longer hate it" take something back, and exclude nothing.
    if clause.has("lapsed") and clause.has("being", "habit") and clause.is_negative:
        return True
    if clause.names_a_value or clause.has("alternative"):
        return False
    says_more = any(token.is_free and not _is_about_key(token.word, domain) for token in clause.tokens)
    is_open = any(
        token.is_a("anywhere") or (token.is_a("any") and label_of(token_at(clause.tokens, at + 1), domain))
        for at, token in enumerate(clause.tokens)
    )
    is_answer = clause.has("any") and bool(context.state.awaited_keys) and not clause.has("cheap", "dear")
    return (is_open or is_answer) and not says_more


def _lifts_exclusion(clause: Clause, context: ReadingContext) -> bool:
    """After "no fish", "fish is fine" allows it, and does not demand it."""
    excluded = {each.value for each in context.state.constraints if each.operator == OPERATOR_NOT}
    said = {term.value for term in clause.claims(Term)} | {token.word for token in clause.tokens}
    allows = clause.has("auxiliary") and clause.has("consent") and not clause.is_negative
    return allows and not excluded.isdisjoint(said)


def waived(clause: Clause, context: ReadingContext, domain: Domain) -> list[Command]:
    if values := list(_held_values(clause, context, domain)):
        return [removal(each.key, each.value) for each in values]
    keys = [label_of(token, domain) for token in clause.tokens]
    keys += [domain.keys.price] * clause.has("cheap", "dear")
    keys += [domain.keys.place] * (clause.has("anywhere", "where") or clause.holds(PlaceName))
    if not any(keys):
        phrases = [phrase for phrase in phrases_in(clause, domain) if isinstance(phrase.claim, Amount)]
        keys = [value.key for phrase in phrases if (value := value_of(phrase, context, domain))]
    if not any(keys) and not clause.names_a_value:
        keys = list(context.state.awaited_keys)
    return [removal(key) for key in dict.fromkeys(keys) if key]


def relaxed(context: ReadingContext) -> list[Command]:
    """A key that has a value is asked about only when nothing fits it, so "yes" agrees to let it go."""
    held = {each.key for each in context.state.constraints}
    return [removal(key) for key in context.state.awaited_keys if key in held]


def removal(key: str, value: str = "") -> Command:
    return Command(verb=VERB_DROP, key=key, value=value)


def outdated(
    commands: Sequence[Command], replaced: Container[str], context: ReadingContext, domain: Domain
) -> list[Command]:
    """The keys of one filter are alternatives: after "Italian instead", an old "sushi" would still let sushi in."""
    removals = []
    for held in context.state.constraints:
        key = domain.keys.all.get(held.key)
        if not key or not key.word_filter or held.operator != OPERATOR_IS:
            continue
        wanted = [
            each for each in commands if each.key in key.word_filter.keys and each.verb in (VERB_REQUIRE, VERB_PREFER)
        ]
        if any(each.key != key.name and (each.key in replaced or _displaces(each, context, domain)) for each in wanted):
            passing = [domain.known_values.items_passing(key, each.value) for each in wanted]
            new, old = set[str]().union(*passing), domain.known_values.items_passing(key, held.value)
            if new and len(new & old) <= _COMPATIBLE * min(len(new), len(old)):
                removals.append(Command(verb=VERB_DROP, said=wanted[0].said, key=held.key, value=held.value))
    return removals


def _displaces(command: Command, context: ReadingContext, domain: Domain) -> bool:
    held = [each.value for each in context.wanted(command.key)]
    return not domain.keys.all[command.key].cumulative and command.value not in held


def _is_about_key(word: str, domain: Domain) -> bool:
    base = domain.lexicon.base(word)
    return base in domain.keys.labels or base in domain.keys.nouns or base in domain.keys.described


def _held_values(clause: Clause, context: ReadingContext, domain: Domain) -> Iterator[Constraint]:
    said = {
        domain.lexicon.base(token.word)
        for token in clause.tokens
        if (token.is_content or token.claim) and not isinstance(token.claim, Amount)
        if not _is_about_key(token.word, domain)
    }
    return (held for held in context.state.constraints if said.intersection(domain.lexicon.bases(held.value)))
