"""Gives each phrase its key and its value."""

import math
from statistics import median

from kibitz.intent.context import ReadingContext
from kibitz.intent.domain.domain import Domain
from kibitz.intent.domain.similarity import best
from kibitz.intent.local.new_values import new_value
from kibitz.intent.local.phrases import Phrase, Value
from kibitz.intent.tokens import Amount, Term
from kibitz.shared.quantities import Range, describe, is_money

_IS_RELATED = 0.3
_FAR_ABOVE = 10


def value_of(phrase: Phrase, context: ReadingContext, domain: Domain) -> Value | None:
    """None for words that ask for nothing."""
    match phrase.claim:
        case Term(key, value, is_part):
            # The values of a filter are alternatives, so "a jacket for hiking" must not let in hiking boots.
            if is_part and phrase.is_modifier and domain.keys.all[key].word_filter:
                return Value(domain.keys.catch_all, phrase.text)
            return Value(_key_of_term(key, value, phrase, context, domain), value)
        case Amount(amounts):
            return _amount(amounts, phrase, context, domain)
    if phrase.text[0].isdigit() and len(phrase.tokens) == 1:
        return _number(phrase, context, domain)
    return new_value(phrase, context, domain)


def _key_of_term(own: str, value: str, phrase: Phrase, context: ReadingContext, domain: Domain) -> str:
    """Asked for a cuisine, "breakfast" is one, if the catalog has such a category."""
    if phrase.is_trait and domain.keys.all[own].names_kinds:
        # "I'm vegetarian" still holds when the person asks for another cuisine.
        scores = domain.known_values.seeds.scores(domain.encoder.encode([value])[0])
        name, score = best(scores, [name for name in scores if not domain.keys.all[name].filter])
        if score > _IS_RELATED:
            return name
    awaited = [] if own in context.state.awaited_keys else list(context.state.awaited_keys)
    for name in filter(None, [phrase.label, *awaited]):
        if name in domain.keys.all and domain.known_values.items_passing(domain.keys.all[name], value):
            return name
    return own


def _number(phrase: Phrase, context: ReadingContext, domain: Domain) -> Value | None:
    """A number with no unit means nothing, unless a key was named or asked for."""
    key = phrase.label or _key_of_year(phrase.text, domain) or _awaited_numeric_key(context, domain)
    if key and key == domain.keys.price and phrase.text.isdecimal() and len(phrase.text) < 12:
        return _bounded(key, Range(None, int(phrase.text)), domain)
    if key:
        return Value(key, phrase.text)
    is_time = phrase.text.endswith(("am", "pm")) or ":" in phrase.text
    is_count_alone = phrase.text.isdigit() and not phrase.head
    return None if is_time or is_count_alone else Value(domain.keys.catch_all, phrase.in_full)


def _awaited_numeric_key(context: ReadingContext, domain: Domain) -> str | None:
    awaited = [domain.keys.all[name] for name in context.state.awaited_keys if name in domain.keys.all]
    suited = [key for key in awaited if key.is_numeric or key.name == domain.keys.price or len(awaited) == 1]
    return next((key.name for key in suited if key.name != domain.keys.place), None)


def _amount(amounts: Range, phrase: Phrase, context: ReadingContext, domain: Domain) -> Value:
    keys = domain.keys
    if is_money(amounts.unit) and (amounts.unit != "pounds" or not _keys_measuring(amounts, domain, but=keys.price)):
        # "I have $30" is a ceiling, not a price to match.
        budget = Range(None, amounts.high, amounts.unit) if amounts.is_point else amounts
        return _bounded(keys.price or keys.catch_all, budget, domain)
    if key := phrase.label or next(iter(_keys_measuring(amounts, domain)), None):
        return _bounded(key, amounts, domain)
    if amounts.unit == "stars":
        return _bounded(keys.rating or keys.catch_all, amounts, domain)
    if not amounts.unit:
        year_key = _key_of_year(f"{_size(amounts):g}", domain)
        return _bounded(
            year_key or _awaited_numeric_key(context, domain) or _key_of_sum(amounts, domain), amounts, domain
        )
    scores = domain.known_values.similarity.scores(
        domain.encoder.encode([describe(amounts, domain.lexicon.code).lower()])[0]
    )
    key, score = best(scores, [name for name, key in keys.all.items() if not key.filter])
    return _bounded(key if score > _IS_RELATED else keys.catch_all, amounts, domain)


def _bounded(key: str | None, amounts: Range, domain: Domain) -> Value:
    return Value(key, describe(amounts, domain.lexicon.code).lower(), amounts=amounts)


def _key_of_sum(amounts: Range, domain: Domain) -> str | None:
    """A bound with no unit is on the price, unless it is a floor far above any: "2021 or newer"."""
    keys = domain.keys
    prices = [_size(each) for each in keys.all[keys.price].amounts] if keys.price else []
    is_unheard_of = bool(prices) and (amounts.low or 0) > _FAR_ABOVE * max(prices)
    return keys.catch_all if is_unheard_of else keys.price or keys.catch_all


def _keys_measuring(amounts: Range, domain: Domain, but: str | None = None) -> list[str]:
    """Keys in whose unit the amount can be put. Nearest first: 16 GB is memory, and 512 GB is storage."""
    distances = {}
    for key in domain.keys.all.values():
        unit = key.unit
        if unit and amounts.unit and key.name != but and (converted := amounts.to(unit)):
            known = [_size(same) for each in key.amounts if (same := each.to(unit))] or [0]
            distances[key.name] = abs(math.log1p(_size(converted)) - math.log1p(median(known)))
    return sorted(distances, key=distances.__getitem__)


def _size(amounts: Range) -> float:
    return abs(amounts.low or amounts.high or 0)


def _key_of_year(number: str, domain: Domain) -> str | None:
    """ "From 2015" needs no label where one key's values are all like it."""
    for key in domain.keys.all.values() if len(number) == 4 and number.isdecimal() else ():
        if key.amounts and all(abs(_size(each) - int(number)) < 100 and not each.unit for each in key.amounts):
            return key.name
    return None
