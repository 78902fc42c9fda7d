"""The items of a reply, and how the model that writes it is shown them."""

import json
from collections.abc import Iterable, Sequence
from copy import deepcopy

from pydantic import JsonValue

from kibitz.contracts.stored.v1.catalog_pb2 import Evidence, Item, Variant
from kibitz.contracts.v1.response_pb2 import Move
from kibitz.contracts.v1.retrieval_pb2 import Answer
from kibitz.shared.agents.turns.basket import can_be_bought, option_pairs, option_values
from kibitz.shared.language.text import fold
from kibitz.shared.platform.repeated_fields import keep_only

DESCRIPTION = "description"
"""The id of evidence that comes from an item's description, and not from a review."""
_VARIANTS_LISTED = 40


def items_in(move: Move) -> list[Item]:
    done, change = move.acknowledge, move.basket_change
    return [
        *(*move.offer.items, *move.offer.like, *move.offer.goes_with, *move.survey.items, *move.compare.items),
        *(item for answer in move.tell.answers for item in answer.items),
        *(*done.accepted, *done.rejected, *done.unavailable, *move.no_match.shortfall.already_offered),
        *(item for relaxation in move.no_match.shortfall.relaxations for item in relaxation.items),
        *(line.item for line in (*change.basket.lines, *change.removed, *move.show_basket.basket.lines)),
        *change.suggestions,
        *([move.unavailable.item] if move.HasField("unavailable") else []),
    ]


def distinct_names(items: Sequence[Item]) -> list[str]:
    """Namesakes come with what tells them apart or, if nothing does, with their place in the list."""

    def marks(item: Item) -> list[str]:
        others = [each for each in items if each.id != item.id and fold(each.name) == fold(item.name)]
        alike = [each for each in others if (each.brand, each.distinctions) == (item.brand, item.distinctions)]
        brand = item.brand if any(each.brand != item.brand for each in others) else ""
        return list(filter(None, [brand, *item.distinctions, item.price if alike else ""]))

    names = [item.name + (f" ({', '.join(own)})" if (own := marks(item)) else "") for item in items]
    folded = list(map(fold, names))
    return [name if folded.count(fold(name)) == 1 else f"{name} #{at}" for at, name in enumerate(names, 1)]


def is_known(item: Item) -> bool:
    """Whether anything was found for a question about the item."""
    return bool(item.facts or item.evidence)


def is_unanswered(answer: Answer) -> bool:
    return not (any(map(is_known, answer.items)) or answer.question.HasField("comparison") or answer.question.overview)


def reviews(item: Item) -> list[str]:
    return [each.text for each in (*item.evidence, *item.objections) if each.id != DESCRIPTION]


def drop_reviews(item: Item) -> None:
    for quotes in (item.evidence, item.objections):
        keep_only(quotes, lambda each: each.id == DESCRIPTION)


def merged_items(items: Iterable[Item]) -> list[Item]:
    """A copy of each item, once, with all the facts and evidence that were found for it."""
    by_id: dict[str, Item] = {}
    for item in items:
        if (known := by_id.get(item.id)) is None:
            by_id[item.id] = deepcopy(item)
        else:
            known.evidence.extend([quote for quote in item.evidence if quote not in known.evidence])
            known.facts.extend([fact for fact in item.facts if fact not in known.facts])
    return list(by_id.values())


def compact_json(value: object) -> str:
    """On one line and with no tag, so that no text inside can pose as another part of a prompt."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def item_json(item: Item, *, in_full: bool = False) -> dict[str, JsonValue]:
    """`in_full` has each variant's price and stock, for a question about the item."""
    options = {option.name for option in item.options}
    own = (fact for fact in (*item.facts, *item.details) if fact.field not in options)
    facts = {fact.label: fact.value for fact in own if fact.value != item.price}
    described = [each.text for each in item.evidence if each.id == DESCRIPTION and each.text not in item.description]
    parts: dict[str, JsonValue] = {
        "name": item.name,
        "brand": item.brand * (item.brand not in facts.values()),
        "edition": [each for each in item.distinctions if each not in facts.values()],
        "variant": option_values(item.variant.options),
        "price": item.price,
        "reduced_from": item.former_price,
        "sale_ends": item.sale_until,
        "sold_out": item.out_of_stock,
        "km_away": round(item.distance_km, 1) if item.HasField("distance_km") else None,
        "link": item.link,
        "facts": {**facts},
        **_stock(item, in_full=in_full),
        "description": " ".join(filter(None, [item.description, *described])),
        "reviews": _reviews(item.evidence),
        "complaints": _reviews(item.objections),
        "catalog_lacks_its": [*item.unknown],
        "judge_whether_it_fits": [*item.unsupported],
    }
    return {name: part for name, part in parts.items() if part}


def _stock(item: Item, *, in_full: bool) -> dict[str, JsonValue]:
    """Variants of one price are listed together, and those that are sold out apart."""
    by_price: dict[str, list[str]] = {}
    for variant in _listed_variants(item, in_full=in_full):
        price = variant.price + f", was {variant.former_price}" * bool(variant.former_price)
        if values := option_values(variant.options):
            by_price.setdefault(price if can_be_bought(variant) else "sold out", []).append(values)
    return {
        "in_stock_in": {option.name: ", ".join(option.values) for option in item.options},
        "variants": {price: " | ".join(values) for price, values in by_price.items()},
    }


def _listed_variants(item: Item, *, in_full: bool) -> Sequence[Variant]:
    """In an offer, only those that make up a range of prices."""
    listed: Sequence[Variant] = item.variants
    if not in_full:
        offered = option_pairs(item.options)
        listed = [each for each in listed if can_be_bought(each) and option_pairs(each.options) <= offered]
        if item.HasField("variant") or len({each.price for each in listed}) < 2:
            return ()
    return listed if len(listed) <= _VARIANTS_LISTED else ()


def _reviews(quotes: Iterable[Evidence]) -> list[JsonValue]:
    return [each.text for each in quotes if each.id != DESCRIPTION]
