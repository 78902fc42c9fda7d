"""Cuts a message into clauses, each of which does one thing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

from kibitz.intent.domain.classifier import Act
from kibitz.intent.tokens import (
    Amount,
    Claim,
    PlaceName,
    Reference,
    Term,
    Token,
    token_at,
    units,
    word_classes,
    written,
)
from kibitz.shared.quantities import CURRENCIES

SomeClaim = TypeVar("SomeClaim", bound=Claim)

_OPENERS = word_classes(
    *("subject", "asking", "negation", "want", "propose", "alternative", "soft", "waive", "restart", "instead"),
    *("conditional", "overview", "answer", "anywhere", "any"),
)


@dataclass
class Clause:
    tokens: list[Token]
    act: Act = Act.CHAT

    @property
    def said(self) -> str:
        # The sign of "$20" lies outside its token.
        sign = self.tokens[0].before[-1:]
        return sign * (sign in CURRENCIES) + written(self.tokens) + "?" * self.has_question_mark

    def has(self, *kinds: str) -> bool:
        return any(token.is_a(*kinds) for token in self.tokens)

    def claims(self, kind: type[SomeClaim]) -> list[SomeClaim]:
        return [unit[0].claim for unit in units(self.tokens) if isinstance(unit[0].claim, kind)]

    def holds(self, *kinds: type[Claim]) -> bool:
        return any(isinstance(token.claim, kinds) for token in self.tokens)

    @property
    def item_ids(self) -> list[str]:
        return [item_id for reference in self.claims(Reference) for item_id in reference.ids]

    @property
    def names_a_value(self) -> bool:
        return self.holds(Term, PlaceName, Amount)

    @property
    def has_question_mark(self) -> bool:
        return "?" in self.tokens[-1].after or "¿" in self.tokens[0].before

    @property
    def opening(self) -> Token:
        return next((token for token in self.tokens if not token.is_a("and", "or", "also")), self.tokens[0])

    @property
    def is_negative(self) -> bool:
        return any(token.has_class("none_of_them") or token.is_a("negation") for token in self.tokens)

    def is_negated_at(self, token: Token) -> bool:
        return any(each.is_a("negation") for each in self.tokens[: self.tokens.index(token)])

    @property
    def is_habit(self) -> bool:
        """It is said of the person, and so outlasts the request: "I hate Thai"."""
        own = Clause([token for token in self.tokens if not token.is_reported])
        return own.has("self") and own.has("habit") and not own.has("want")

    @property
    def has_excess(self) -> bool:
        """ "Too loud" and "too expensive", but not "the second one too"."""
        return any(token.has_class("excess") and not each.follows_pause for token, each in pairwise(self.tokens))

    @property
    def has_pronoun(self) -> bool:
        """For an item: not the "that" of "a place that", nor the "there" of "is there"."""
        for at, token in enumerate(self.tokens):
            before, after = token_at(self.tokens, at - 1), token_at(self.tokens, at + 1)
            is_relative = token.is_a("relative") and (before.is_content or before.is_a("thing", "indefinite"))
            is_empty = token.is_a("existential") and (before.is_a("auxiliary") or after.is_a("auxiliary"))
            if token.is_a("pronoun") and not (is_relative or is_empty or token.is_a("instead", "waive", "restart")):
                return True
        return False


def split_clauses(tokens: Sequence[Token]) -> list[Clause]:
    return [Clause(clause) for clause in _split(tokens) if clause]


def _split(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    clause: list[Token] = []
    for at, token in enumerate(tokens):
        is_inside_claim = token.claim is not None and token.claim is token_at(tokens, at - 1).claim
        if clause and not is_inside_claim and _starts_clause(tokens, at, clause):
            yield clause
            clause = []
            if token.is_a("and", "or"):
                continue
        if not token.is_a("contrast"):
            clause.append(token)
    yield clause


def _starts_clause(tokens: Sequence[Token], at: int, so_far: Sequence[Token]) -> bool:
    token = tokens[at]
    if token.opens_sentence or token.is_a("contrast"):
        return True
    if all(each.is_a("conditional", "soft", "soft_clause", "instead") for each in so_far):
        return False
    if token.is_a("and", "or"):
        return _opens(tokens, at + 1, so_far) and not token_at(tokens, at + 1).is_a("relative", "any")
    if token.follows_pause:
        is_aside = not any(each.claim or each.is_content for each in so_far)
        return is_aside or _opens(tokens, at, so_far)
    # "yes how much is it", as people type it.
    is_answer = len(so_far) == 1 and so_far[0].is_a("answer") and not so_far[0].is_a("no_effect", "waive")
    return is_answer and token.is_a("subject", "asking", "auxiliary", "alternative")


def _opens(tokens: Sequence[Token], at: int, so_far: Sequence[Token]) -> bool:
    token, following = token_at(tokens, at), token_at(tokens, at + 1)
    if token.is_a(*_OPENERS):
        return True
    if token.is_a("auxiliary"):
        # "Quiet and has a garden" goes on describing one thing.
        return following.is_a("subject", "definite") or so_far[0].is_a("asking", "auxiliary") or "¿" in token.before
    if token.is_a("indefinite"):
        return token.follows_pause and any(
            each.is_a("negation") or isinstance(each.claim, Reference) for each in so_far
        )
    unit = next(units(tokens[at + token.is_a("definite") :]), [token])
    has_verb = token_at(tokens, at + token.is_a("definite") + len(unit)).is_a("auxiliary", "judging", "waive")
    is_question = so_far[0].is_a("asking", "auxiliary")
    follows_a_statement = any(each.is_a("subject", "auxiliary", "judging") for each in so_far)
    return has_verb and not is_question and (token.is_a("money") or follows_a_statement)
