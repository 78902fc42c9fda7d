"""All that a shop assistant would read on an item's label, for whoever words a reply."""

import re
from collections.abc import Collection

from kibitz.contracts.stored.v1.catalog_pb2 import Fact
from kibitz.retrieval.facts.presenter import Presenter
from kibitz.shared.extensions import Catalog, CatalogItem
from kibitz.shared.language import markdown
from kibitz.shared.language.fields import readable

_MOST_DETAILS = 24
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
