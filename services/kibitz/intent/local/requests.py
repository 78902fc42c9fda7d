"""Tells where one request ends and another begins: "a lamp and a rug", "now a desk"."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kibitz.contracts.stored.v1.command_pb2 import VERB_NEXT, Command
from kibitz.contracts.stored.v1.dialogue_state_pb2 import DialogueState
from kibitz.intent.context import ReadingContext
from kibitz.intent.domain.classifier import Act
from kibitz.intent.domain.domain import Domain
from kibitz.intent.local.clauses import Clause
from kibitz.intent.local.preferences import read_preferences
from kibitz.intent.local.surveys import survey_in
from kibitz.intent.tokens import Amount, Term, Token, token_at, units

_REQUESTING = (Act.PREFER, Act.OFFER, Act.SURVEY)


def read_requests(clauses: Sequence[Clause], context: ReadingContext, domain: Domain) -> list[Command]:
    commands = []
    requests = _split(clauses, domain)
    # "Each under $40" holds for every one.
    shared = [
        Clause([token for token in last.tokens if isinstance(token.claim, Amount)], Act.PREFER)
        for last in requests[-1][-1:]
        if last.holds(Amount) and any(token.has_class("every") for token in last.tokens)
    ]
    for number, own in enumerate(requests):
        is_new = number > 0 or _moves_on(own, context, domain)
        if is_new:
            commands.append(Command(verb=VERB_NEXT, said=next(each for each in own if each.act in _REQUESTING).said))
            context = replace(context, state=DialogueState())
        if own is not requests[-1]:
            own = [*own, *shared]
        commands += read_preferences(own, context, domain)
        commands += [survey_in(clause, domain) for clause in own if clause.act == Act.SURVEY]
    return commands


def _kinds(tokens: Sequence[Token], domain: Domain) -> Iterator[tuple[int, set[str]]]:
    """Where each kind of item is named, and the items of that kind."""
    for unit in units(tokens):
        if isinstance(term := unit[0].claim, Term) and (key := domain.keys.all[term.key]).names_kinds:
            at = tokens.index(unit[0])
            is_modifier = isinstance(token_at(tokens, at + len(unit)).claim, Term) and not unit[-1].after.strip()
            if not (
                key.cumulative or is_modifier or any(token.is_a("negation", "instead_of") for token in tokens[:at])
            ):
                yield at, domain.known_values.items_passing(key, term.value)


def _split(clauses: Sequence[Clause], domain: Domain) -> list[list[Clause]]:
    """Two kinds with an "and" between them are two requests, unless the items are venues, of which one may be both."""
    requests: list[list[Clause]] = [[]]
    wanted: set[str] = set()
    for clause in clauses:
        start = after_last = 0
        for at, items in _kinds(clause.tokens, domain) if clause.act in _REQUESTING and not domain.keys.place else ():
            joints = [place for place in range(after_last, at + 1) if _is_joint(clause, place, after_last)]
            if wanted and joints and wanted.isdisjoint(items) and not clause.has("or", "instead"):
                if joints[-1] > start:
                    requests[-1].append(Clause(clause.tokens[start : joints[-1]], clause.act))
                requests.append([])
                start, wanted = joints[-1], set()
            wanted, after_last = wanted | items, at + 1
        requests[-1].append(Clause(clause.tokens[start:], clause.act))
    return requests


def _is_joint(clause: Clause, place: int, after_last: int) -> bool:
    token = clause.tokens[place]
    return token.is_a("and") or "+" in token.before or (place == after_last == 0 and clause.has("also", "want"))


def _moves_on(clauses: Sequence[Clause], context: ReadingContext, domain: Domain) -> bool:
    """Whether the message leaves the request that the state holds."""
    state = context.state
    asking = [clause for clause in clauses if clause.act in _REQUESTING]
    holds_a_request = state.constraints or state.wishes or state.like
    if not asking or not holds_a_request or any(each.has("instead") for each in clauses):
        return False
    examples = [item_id for clause in asking for item_id in clause.item_ids] or context.current
    if any(each.has("similar") for each in asking) and not set(examples) & set(state.recommended):
        return True
    named = set[str]().union(*(items for clause in asking for _, items in _kinds(clause.tokens, domain)))
    surveys = [survey_in(clause, domain) for clause in asking if clause.act == Act.SURVEY]
    if not any(next(_kinds(clause.tokens, domain), None) for clause in asking):
        # "What do you sell?" is about the whole catalog, and "show me all" about the request.
        return any(not each.key and each.value == "values" for each in surveys) and not any(
            each.has("whole") or each.names_a_value for each in asking
        )
    held = {
        item_id
        for key in domain.keys.all.values()
        for each in (context.wanted(key.name) if key.names_kinds else ())
        for item_id in domain.known_values.items_passing(key, each.value)
    }
    has_chosen = any(each.act == Act.ACCEPT for each in clauses) or bool(set(state.accepted) & set(context.current))
    is_cued = bool(surveys) or has_chosen or any(clause.has("moving_on") for clause in clauses)
    # A word such as "ski" is in the names of several kinds, so a few items in common mean nothing.
    return is_cued and bool(held or has_chosen) and len(held & named) * 2 <= len(named)
