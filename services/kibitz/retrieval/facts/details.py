"""Picks the facts that describe an item: all its details, or a short overview."""

import re
from collections.abc import Collection

from pydantic import JsonValue

from kibitz.contracts.stored.v1.catalog_pb2 import Fact
from kibitz.retrieval.facts.presenter import Presenter
from kibitz.retrieval.rules.words.phrases import phrase
from kibitz.shared.extensions import Catalog, CatalogItem
from kibitz.shared.language import markdown
from kibitz.shared.language.fields import entries, readable, truth

_MOST_DETAILS = 24
_MOST_FACTS = 5
_MOST_KINDS = 5
_LONGEST_VALUE = 30
# Barcodes and addresses on the web tell a person nothing about the item.
_CODE = re.compile(r"\W?\d{8,}|https?://.*")


def details(catalog: Catalog, item: CatalogItem, show: Presenter, hidden: Collection[str]) -> list[Fact]:
    """The fields that people can ask for come first."""
    roles = catalog.spec.roles
    left_out = {roles.description, roles.price, roles.link, roles.image, roles.sku, roles.latitude, roles.longitude}
    fields = dict.fromkeys([*(rule.field for rule in catalog.spec.filters), *item.fields])
    facts = (
        fact for field in fields if field not in left_out and field not in hidden for fact in show.fact(item, field)
    )
    return [fact for fact in facts if not _CODE.fullmatch(fact.value)][:_MOST_DETAILS]


def description(catalog: Catalog, item: CatalogItem, length: int) -> str:
    lines = readable(item.fields.get(catalog.spec.roles.description or ""))[: 2 * length].splitlines()
    return markdown.shortened(" | ".join(filter(str.strip, lines)), length) if length else ""


def overview(catalog: Catalog, item: CatalogItem, show: Presenter) -> list[Fact]:
    """What kind of thing it is, its price, rating and address, and then its short values in the catalog's order."""
    spec, roles = catalog.spec, catalog.spec.roles
    kinds = list(dict.fromkeys(rule.field for rule in spec.filters if rule.type in ("word_in", "exact_word")))[:2]
    left_out = {*roles.model_dump().values(), *spec.unexplained_fields}
    short = [field for field, value in item.fields.items() if field not in left_out and _is_worth_a_mention(value)]
    others = [field for field in (roles.price, roles.rating, roles.address, *short) if field and field not in kinds]
    return [
        *(fact for field in kinds for fact in show.listed(field, kinds_in(catalog, item, field))),
        *(fact for field in others for fact in show.fact(item, field)),
    ][:_MOST_FACTS]


def kinds_in(catalog: Catalog, item: CatalogItem, field: str) -> list[str]:
    domain = phrase(catalog.spec.domain, catalog.language)
    short = [entry for entry in entries(item.fields.get(field)) if len(entry.split()) <= 3]
    return [entry for entry in short if phrase(entry, catalog.language) != domain][:_MOST_KINDS]


def _is_worth_a_mention(value: JsonValue) -> bool:
    holds = truth(value)
    return isinstance(value, str) and len(value) <= _LONGEST_VALUE if holds is None else holds
