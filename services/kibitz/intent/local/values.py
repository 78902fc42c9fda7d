"""Gives each phrase its key and its value. A hard value on a filtered key excludes items, so it must be earned."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from kibitz.intent.context import Context
from kibitz.intent.domain.domain import Domain
from kibitz.intent.domain.keys import Key
from kibitz.intent.domain.likeness import best
from kibitz.intent.local.phrases import Phrase, Stance
from kibitz.intent.tokens import Amount, Term
from kibitz.shared.encoders.encoder import Vectors
from kibitz.shared.fields import label
from kibitz.shared.quantities import Range, describe, is_money, unit_named

# Cosine similarities, chosen on the default encoders.
_FITS_FILTERED_KEY = 0.5
_FITS_KEY = 0.4
_FITS_AWAITED_KEY = 0.25
_MEANS_THE_ITEMS = 0.42
_IMPLIES = 0.6
_IMPLIES_WITH_EVIDENCE = 0.25


@dataclass(frozen=True)
class Value:
    key: str | None
    """None for a wish."""
    text: str
    can_filter: bool = True
    """False when the key's filter would keep no item for it, though reviews may still speak of it."""
    implied: Term | None = None
    """The catalog's own word for it: "japanese" for "bento"."""


def value_of(phrase: Phrase, context: Context, domain: Domain) -> Value | None:
    """None for words that ask for nothing."""
    match phrase.claim:
        case Term(key, value):
            return Value(_key_of_term(key, value, phrase, context, domain), value)
        case Amount(amounts):
            return _amount(amounts, phrase, context, domain)
    if phrase.text.replace(".", "").replace(",", "").isdigit():
        key = phrase.label or _awaited_numeric_key(context, domain)
        is_budget = key == domain.keys.price and phrase.text.isdigit()
        return (
            Value(key, describe(Range(None, int(phrase.text)), domain.wording.code) if is_budget else phrase.text)
            if key
            else None
        )
    return _new_value(phrase, context, domain)


def _key_of_term(own: str, value: str, phrase: Phrase, context: Context, domain: Domain) -> str:
    """Asked for a cuisine, "breakfast" is one, if the catalog has such a category."""
    awaited = [] if own in context.state.awaited_keys else list(context.state.awaited_keys)
    for name in filter(None, [phrase.label, *awaited]):
        if name in domain.keys.all and domain.vocabulary.items_passing(domain.keys.all[name], value):
            return name
    return own


def _awaited_numeric_key(context: Context, domain: Domain) -> str | None:
    awaited = [domain.keys.all[name] for name in context.state.awaited_keys if name in domain.keys.all]
    suited = [key for key in awaited if key.is_numeric or key.name == domain.keys.price or len(awaited) == 1]
    return next((key.name for key in suited if key.name != domain.keys.place), None)


def _amount(amounts: Range, phrase: Phrase, context: Context, domain: Domain) -> Value:
    keys = domain.keys
    text = describe(amounts, domain.wording.code).lower()
    if is_money(amounts.unit) and (amounts.unit != "pounds" or not _keys_measuring(amounts, domain, but=keys.price)):
        # "I have $30" is a ceiling, not a price to match.
        budget = Range(None, amounts.high, amounts.unit) if amounts.is_point else amounts
        return Value(keys.price or keys.catch_all, describe(budget, domain.wording.code).lower())
    if key := phrase.label or next(iter(_keys_measuring(amounts, domain)), None):
        return Value(key, text)
    if amounts.unit == "stars":
        return Value(keys.rating or keys.catch_all, text)
    if not amounts.unit:
        return Value(_awaited_numeric_key(context, domain) or keys.price or keys.catch_all, text)
    scores = domain.vocabulary.likeness.scores(domain.encoder.encode([text])[0])
    key, score = best(scores, [name for name in scores if not keys.all[name].filter])
    return Value(key if score > 0.3 else keys.catch_all, text)


def _keys_measuring(amounts: Range, domain: Domain, but: str | None = None) -> list[str]:
    """Keys whose values have the amount's unit, or whose name states it, as `weight_kg` does. The likeliest first."""
    distances = {}
    for key in domain.keys.all.values():
        names = " ".join([*map(label, [key.name, *key.fields]), key.description.replace("(", " ").replace(")", " ")])
        stated = {unit for word in names.split() if word != "in" and (unit := unit_named(word.strip(".,")))}
        for unit in key.units | stated if amounts.unit and key.name != but else set():
            if converted := amounts.to(unit):
                distances[key.name] = key.distance_from_typical(converted.low or converted.high or 0)
    return sorted(distances, key=distances.__getitem__)


def _new_value(phrase: Phrase, context: Context, domain: Domain) -> Value | None:
    vector = domain.encoder.encode([phrase.text])[0]
    scores = domain.vocabulary.likeness.scores(vector)
    is_purpose = phrase.is_purpose and not domain.vocabulary.term([phrase.tokens[-1].word])
    as_items = domain.topics.scores(vector)["items"]
    if as_items > _MEANS_THE_ITEMS - 0.1 * is_purpose and (is_purpose or as_items > best(scores)[1]):
        return None
    name = phrase.label or _likeliest_key(scores, context, domain)
    key = domain.keys.all.get(name or "")
    if key is None or key.name == domain.keys.catch_all or (key.is_numeric and key.filter) or is_purpose:
        return Value(domain.keys.catch_all, " ".join(filter(None, [phrase.praise, phrase.text, phrase.head])))
    if not key.word_filter or domain.vocabulary.items_passing(key, phrase.text) or phrase.stance != Stance.WANTED:
        return Value(key.name, phrase.text)
    if implied := _implied(key, phrase.text, vector, domain):
        return Value(key.name, phrase.text, implied=implied)
    # A kind that was named as one is best met with "there is none"; anything else may still turn up in reviews.
    is_named_kind = bool(phrase.label or phrase.head or phrase.tokens[0].is_capitalised)
    return Value(key.name, phrase.text, can_filter=is_named_kind and not domain.corpus.items_with(phrase.text))


def _likeliest_key(scores: Mapping[str, float], context: Context, domain: Domain) -> str | None:
    def margin(name: str) -> float:
        if name in context.state.awaited_keys:
            return scores[name] - _FITS_AWAITED_KEY
        return scores[name] - (_FITS_FILTERED_KEY if domain.keys.all[name].filter else _FITS_KEY)

    fitting = [name for name in scores if margin(name) > 0]
    awaited = [name for name in context.state.awaited_keys if name in scores]
    if not fitting:
        return next((name for name in awaited if not domain.keys.all[name].filter), None)
    return max(fitting, key=lambda name: scores[name] + 0.1 * (name in awaited))


def _implied(key: Key, text: str, vector: Vectors, domain: Domain) -> Term | None:
    if key.word_filter is None or key.word_filter.field in domain.vocabulary.proper_fields:
        return None
    similarities = {
        Term(name, value): similarity
        for name in key.word_filter.keys
        for value, similarity in domain.vocabulary.likeness.members(name, vector).items()
        if similarity > _IMPLIES_WITH_EVIDENCE
    }
    mentioning = domain.corpus.items_with(text)
    support: Counter[Term] = Counter()
    for term, similarity in similarities.items():
        passing = domain.vocabulary.items_passing(key, term.value)
        share = len(passing & mentioning) / len(mentioning) if mentioning else 0
        if passing and (share >= 0.5 or (similarity > _IMPLIES and (share or not mentioning))):
            support[term] = round(1000 * (similarity + share / 2))
    return next((term for term, _ in support.most_common(1)), None)
