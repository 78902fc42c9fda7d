"""Marks the items that a message points at without a name: "the second one", "both", "the sushi place"."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from kibitz.intent.context import ReadingContext
from kibitz.intent.domain.domain import Domain
from kibitz.intent.tokens import Amount, Comparative, Reference, Term, Token, assign, token_at, written
from kibitz.shared.agents.catalog import CatalogItem
from kibitz.shared.language.fields import entries, readable, truth
from kibitz.shared.quantities import parse_range

_POSITIONS = {
    "first": slice(0, 1),
    "second": slice(1, 2),
    "third": slice(2, 3),
    "fourth": slice(3, 4),
    "fifth": slice(4, 5),
    "last": slice(-1, None),
    "first_two": slice(0, 2),
    "last_two": slice(-2, None),
    "every": slice(None),
    "none_of_them": slice(None),
}
_LONGEST_DESCRIPTION = 4
_CLEAR_LEAD = 0.08


def mark_pointers(tokens: Sequence[Token], context: ReadingContext, domain: Domain) -> None:
    # After an offer of one item, "the second one" can only be from the offer before.
    earlier = [each for each in context.state.recommended if each not in context.shown][-domain.catalog.offer_size :]
    for kind, position in _POSITIONS.items():
        for start, end in _runs(tokens, kind):
            if _points(tokens, start, end, domain) and (kind != "every" or context.shown):
                start -= token_at(tokens, start - 1).is_a("definite")
                end += _is_thing(token_at(tokens, end), domain) and not token_at(tokens, end).follows_pause
                ids = tuple(context.shown[position] or earlier[position])
                assign(tokens, start, end, Reference(ids, by_name=False))
    for start, end, description in list(_descriptions(tokens, domain)) if context.offered else ():
        is_comparative = isinstance(description[0].claim, Comparative)
        if is_comparative and _looks_further(tokens, start, end, context):
            continue
        # "The cheaper one" points even when the catalog cannot tell at which.
        if (ids := _described(description, context, domain)) or is_comparative:
            assign(tokens, start, end, Reference(ids))
    named = {item_id for token in tokens if isinstance(token.claim, Reference) for item_id in token.claim.ids}
    for start, end in _runs(tokens, "rest"):
        if context.offered and not token_at(tokens, end).is_free:
            assign(tokens, start, end, Reference(_the_rest(named, context), by_name=False))


def _looks_further(tokens: Sequence[Token], start: int, end: int, context: ReadingContext) -> bool:
    """As in "which is the cheaper one?", "the lightest one you have", and "and the dearest?" after the cheapest."""
    is_asked = any(token.is_a("asking") for token in tokens[max(start - 3, 0) : start])
    is_of_the_shop = any(token.is_a("addressee") for token in tokens[end : end + 2])
    is_bare_question = token_at(tokens, end).follows_pause and (
        token_at(tokens, start - 1).is_a("propose", "moving_on") or "?" in tokens[end - 1].after
    )
    return is_asked or is_of_the_shop or (is_bare_question and context.state.HasField("order"))


def _runs(tokens: Sequence[Token], kind: str) -> list[tuple[int, int]]:
    grouped = groupby(range(len(tokens)), key=lambda at: tokens[at].is_a(kind))
    return [(run[0], run[-1] + 1) for run in (list(positions) for is_kind, positions in grouped if is_kind)]


def _is_thing(token: Token, domain: Domain) -> bool:
    return token.is_a("thing") or (token.claim is None and domain.keys.is_noun(token.word))


def _points(tokens: Sequence[Token], start: int, end: int, domain: Domain) -> bool:
    """ "The first" is an item, and "a first date" and "the first of May" are not."""
    before, after = token_at(tokens, start - 1), token_at(tokens, end)
    if not after.follows_pause and _is_thing(after, domain):
        return not before.is_a("indefinite")
    if after.is_a("of") and not token_at(tokens, end + 1).is_a("plural"):
        return False
    if tokens[start].is_a("every", "none_of_them") or not before.is_a("definite"):
        is_alone = end - start > 1 or len(tokens) <= 3 or tokens[start].is_a("every", "none_of_them")
        return is_alone and (after.follows_pause or not after.is_content)
    return True


def _descriptions(tokens: Sequence[Token], domain: Domain) -> Iterator[tuple[int, int, Sequence[Token]]]:
    for at in [at for at, token in enumerate(tokens) if token.is_a("definite")]:
        if _is_thing(token_at(tokens, at + 1), domain):
            start = at + 2
            while token_at(tokens, start).is_a("relative", "having", "definite", "indefinite"):
                start += 1
            if (end := _end_of_description(tokens, start, domain)) > start > at + 2:
                yield at, end, tokens[start:end]
        elif (end := _end_of_description(tokens, at + 1, domain)) > at + 1:
            if _is_thing(token_at(tokens, end), domain):
                yield at, end + 1, tokens[at + 1 : end]
            elif isinstance(tokens[end - 1].claim, Comparative):
                yield at, end, tokens[at + 1 : end]
            elif _is_attribute(tokens[at + 1], domain) and not token_at(tokens, at - 1).is_a("waive"):
                yield at, at + 2, tokens[at + 1 : at + 2]


def _is_attribute(token: Token, domain: Domain) -> bool:
    """A brand or a colour stands for its item: "is the Asus loud?"."""
    key = domain.keys.all[token.claim.key] if isinstance(token.claim, Term) else None
    return bool(key and key.word_filter and not key.names_kinds)


def _end_of_description(tokens: Sequence[Token], start: int, domain: Domain) -> int:
    def describes(token: Token) -> bool:
        is_word = token.claim is not None or token.is_content or token.is_a("cheap", "dear", "earlier")
        return is_word and not (token.follows_pause or isinstance(token.claim, Reference) or _is_thing(token, domain))

    limit = start + _LONGEST_DESCRIPTION
    return next((at for at in range(start, limit) if not describes(token_at(tokens, at))), limit)


def _described(description: Sequence[Token], context: ReadingContext, domain: Domain) -> tuple[str, ...]:
    shown = [domain.items[item_id] for item_id in context.shown if item_id in domain.items]
    first = description[0]
    if first.is_a("earlier"):
        return tuple([item_id for item_id in context.offered if item_id not in context.current][:1])
    if isinstance(first.claim, Comparative):
        return _extreme(shown, first.claim, domain)
    if first.is_a("cheap", "dear"):
        return _extreme(shown, Comparative("price", lower=first.is_a("cheap")), domain)
    bases = {domain.lexicon.base(token.word) for token in description}
    for items in (shown, [domain.items[item_id] for item_id in context.offered]):
        in_name = [item.id for item in items if bases <= set(domain.lexicon.bases(item.name))]
        if fitting := in_name or [item.id for item in items if bases <= set(domain.lexicon.bases(_profile(item)))]:
            return tuple(fitting)
    if isinstance(first.claim, Amount) or _is_attribute(first, domain):
        return ()
    return _most_alike(written(description), shown, domain)


def _profile(item: CatalogItem) -> str:
    facts = entries({name: value for name, value in item.fields.items() if truth(value) is not False})
    return ", ".join([item.name, *(fact for fact in facts if len(fact) < 60)][:80])


def _most_alike(description: str, items: Sequence[CatalogItem], domain: Domain) -> tuple[str, ...]:
    if len(items) < 2:
        return ()
    fields = domain.known_values.holders
    texts = [", ".join([item.name, *(readable(item.fields.get(name))[:80] for name in fields)]) for item in items]
    vectors = domain.encoder.encode([description, *texts])
    ranked = sorted(zip((vectors[1:] @ vectors[0]).tolist(), (item.id for item in items), strict=True), reverse=True)
    return (ranked[0][1],) if ranked[0][0] > max(0.3, ranked[1][0] + _CLEAR_LEAD) else ()


def _extreme(items: Sequence[CatalogItem], comparative: Comparative, domain: Domain) -> tuple[str, ...]:
    roles = domain.catalog.roles
    field = {"price": roles.price, "rating": roles.rating}.get(comparative.measure) or comparative.measure
    ranges = {item.id: parse_range(readable(item.fields.get(field))) for item in items}
    unit = next((found.unit for found in ranges.values() if found), "")
    amounts = {
        item_id: (same.low or 0, same.most) for item_id, found in ranges.items() if found and (same := found.to(unit))
    }
    if len(amounts) < 2:
        return ()
    extreme = (min if comparative.lower else max)(amounts.values())
    winners = tuple(item_id for item_id, amount in amounts.items() if amount == extreme)
    return winners if len(winners) == 1 else ()


def _the_rest(named: set[str], context: ReadingContext) -> tuple[str, ...]:
    settled = {*context.state.accepted, *context.state.rejected}
    for taken in (named, set(context.current), settled):
        if taken.intersection(context.shown) and (rest := [each for each in context.shown if each not in taken]):
            return tuple(rest)
    return tuple(context.shown[-1:])
