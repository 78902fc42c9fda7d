"""Questions about the catalog as a whole: "how many lamps?", "which brands?", "show me them all"."""

from kibitz.contracts.stored.v1.command_pb2 import VERB_SURVEY, Command
from kibitz.intent.context import ReadingContext
from kibitz.intent.domain.domain import Domain
from kibitz.intent.local.clauses import Clause
from kibitz.intent.local.phrases import label_of
from kibitz.intent.tokens import Term, Token, token_at
from kibitz.shared.agents.turns.commands import COUNT, RANGE, VALUES


def is_survey(clause: Clause, context: ReadingContext, domain: Domain, *, is_likeliest: bool) -> bool:
    """`is_likeliest` says that the classifier takes it for one."""
    if clause.has("counting"):
        # "How many pages?" asks about the current item.
        return _names_items(clause, domain) or (is_likeliest and (clause.has("addressee") or not context.current))
    if _asks_for_all(clause, domain):
        return True
    if _surveyed_key(clause, domain):
        is_question = any(token.is_a("asking") for token in clause.tokens[:2])
        about_all = clause.has("addressee") or _names_items(clause, domain) or not context.current
        return is_question and (about_all or (is_likeliest and not clause.has("definite")))
    return is_likeliest and not clause.names_a_value and not any(token.is_free for token in clause.tokens)


def survey_in(clause: Clause, domain: Domain) -> Command:
    key = _surveyed_key(clause, domain) or ""
    is_measured = bool(key) and (domain.keys.all[key].is_numeric or key == domain.keys.price)
    if is_measured and (clause.has("spanning") or key == domain.keys.price):
        form = RANGE
    else:
        form = COUNT if clause.has("counting") and not key else VALUES
    return Command(verb=VERB_SURVEY, said=clause.said, key=key, value=form)


def surveyed_key_of(token: Token, domain: Domain) -> str | None:
    return None if token.claim else label_of(token, domain) or domain.keys.named(token.word)


def _surveyed_key(clause: Clause, domain: Domain) -> str | None:
    """A key that the clause names, and gives no value for."""
    # "What kinds of boots?" narrows the very key that it asks about.
    valued = set() if clause.has("of") else {term.key for term in clause.claims(Term)}
    named = (surveyed_key_of(token, domain) for token in clause.tokens if not token.is_a("addressee", "auxiliary"))
    return next((key for key in named if key and key not in valued and key != domain.keys.catch_all), None)


def _names_items(clause: Clause, domain: Domain) -> bool:
    return any(_is_kind(token, domain) for token in clause.tokens)


def _is_kind(token: Token, domain: Domain) -> bool:
    if isinstance(token.claim, Term):
        return domain.keys.all[token.claim.key].names_kinds
    return token.claim is None and domain.keys.is_noun(token.word)


def _asks_for_all(clause: Clause, domain: Domain) -> bool:
    """ "All your lamps" does, and "an all mountain bike" does not."""
    if not clause.has("want", "enquiring") or clause.is_negative:
        return False
    for at, token in enumerate(clause.tokens):
        following = token_at(clause.tokens, at + 1)
        if token.is_a("whole") and not token_at(clause.tokens, at - 1).is_a("indefinite"):
            return following.follows_pause or not following.is_free or _is_kind(following, domain)
    return False
