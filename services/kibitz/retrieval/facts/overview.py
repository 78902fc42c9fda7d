"""The few facts that say most about an item."""

from pydantic import JsonValue

from kibitz.contracts.stored.v1.catalog_pb2 import Fact
from kibitz.retrieval.facts.presenter import Presenter
from kibitz.retrieval.rules.words.phrases import phrase
from kibitz.shared.extensions import Catalog, CatalogItem
from kibitz.shared.language.fields import entries, truth

_MOST_FACTS = 5
_MOST_KINDS = 5
_LONGEST_VALUE = 30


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
