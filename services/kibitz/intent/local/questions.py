"""Makes separate questions of the clauses that ask."""

from collections.abc import Iterator, Sequence

from kibitz.contracts.stored.v1.command_pb2 import VERB_ASK, VERB_COMPARE, Command
from kibitz.intent.domain.domain import Domain
from kibitz.intent.local.clauses import Clause
from kibitz.intent.tokens import Comparative, Reference, Term, Token, token_at
from kibitz.shared.agents.turns.commands import HIGH, LOW

_MOST_PARTS = 6


def questions_in(clause: Clause, text: str, item_ids: Sequence[str], domain: Domain) -> list[Command]:
    """`item_ids` is what a clause that names no item is about."""
    ids = clause.item_ids or item_ids
    said = clause.said
    if comparatives := [each for each in clause.claims(Comparative) if not clause.has_excess]:
        sides = [(each.measure, LOW if each.lower else HIGH) for each in comparatives]
        return [Command(verb=VERB_COMPARE, said=said, item_ids=ids, key=key, value=side) for key, side in sides]
    if not has_topic(clause, domain) and (clause.has("overview") or is_only_items(clause)):
        return [Command(verb=VERB_COMPARE if clause.has("comparing") else VERB_ASK, said=said, item_ids=ids)]
    whole = _quote(clause.tokens, text)
    parts = [whole] if clause.has("overview") else list(_parts(clause.tokens, text))[:_MOST_PARTS] or [whole]
    field = _field_asked_about(clause, domain) if len(parts) == 1 else ""
    return [Command(verb=VERB_ASK, said=said, value=_asked(part, clause), item_ids=ids, key=field) for part in parts]


def _field_asked_about(clause: Clause, domain: Domain) -> str:
    """ "Does it come in blue?" is answered by the item's colour, whatever that is."""
    keys = [domain.keys.all[term.key] for term in clause.claims(Term)]
    says_more = any(token.is_free and not domain.keys.is_noun(token.word) for token in clause.tokens)
    if len(keys) != 1 or says_more or not clause.opening.is_a("auxiliary") or keys[0].names_kinds:
        return ""
    return keys[0].word_filter.field if keys[0].word_filter else ""


def has_topic(clause: Clause, domain: Domain) -> bool:
    return clause.has("money") or any(
        isinstance(token.claim, Term) or (token.is_free and not domain.keys.is_noun(token.word))
        for token in clause.tokens
    )


def is_only_items(clause: Clause) -> bool:
    """ "Alpha?", "and what about the second one?"."""
    words = [token for token in clause.tokens if not isinstance(token.claim, Reference)]
    return clause.holds(Reference) and all(token.is_a("propose", "and", "definite", "filler") for token in words)


def _quote(tokens: Sequence[Token], text: str) -> str:
    if not tokens:
        return ""
    # The sign of "$20" lies outside its token.
    start = tokens[0].start - (tokens[0].before[-1:] in ("$", "€", "£"))
    return text[start : tokens[-1].end]


def _asked(text: str, clause: Clause) -> str:
    is_question = clause.has_question_mark or clause.opening.is_a("asking", "auxiliary")
    return text[:1].upper() + text[1:] + "?" * is_question


def _is_topic(token: Token) -> bool:
    if token.claim:
        return not isinstance(token.claim, Reference)
    return token.is_content or token.is_a("money", "cheap", "dear")


def _parts(tokens: Sequence[Token], text: str) -> Iterator[str]:
    """ "Do they have A, B or C on Sundays?" asks the same of each of A, B and C."""
    for at, token in enumerate(tokens):
        if not token.is_a("and", "or") or not _is_topic(token_at(tokens, at - 1)):
            continue
        start = at + 1 + token_at(tokens, at + 1).is_a("definite", "indefinite", "pronoun", "praise")
        end = start
        while _is_topic(token_at(tokens, end)):
            end += 1
        if end == start:
            continue
        members = _members_before(tokens, at)
        first = members[0][0]
        has_own_article = start > at + 1 and token_at(tokens, first - 1).is_a("definite", "indefinite", "pronoun")
        members.append((at + 1, end))
        for member_start, member_end in members:
            shared = first - (has_own_article and member_start == at + 1)
            pieces = (tokens[:shared], tokens[member_start:member_end], tokens[end:])
            yield " ".join(filter(None, (_quote(piece, text) for piece in pieces)))
        return


def _members_before(tokens: Sequence[Token], conjunction: int) -> list[tuple[int, int]]:
    members: list[tuple[int, int]] = []
    end = conjunction
    while _is_topic(token_at(tokens, end - 1)):
        start = end - 1
        while _is_topic(token_at(tokens, start - 1)) and not tokens[start].follows_pause:
            start -= 1
        members.insert(0, (start, end))
        if not tokens[start].follows_pause:
            break
        end = start
    return members
