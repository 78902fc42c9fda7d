"""Uploaded items and reviews. They replace those of the manifest's files, and stay until those files change."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

from pydantic import JsonValue

from kibitz.shared.agents.agent import Agent, CatalogPart, CatalogSpec
from kibitz.shared.agents.bundle import Bundle, digest
from kibitz.shared.agents.catalog import CatalogItem, Review
from kibitz.shared.authoring.catalog.build import build_catalog
from kibitz.shared.authoring.catalog.catalog_table import read_catalog_table
from kibitz.shared.authoring.catalog.columns import means, same_column
from kibitz.shared.authoring.catalog.item_variants import without_private
from kibitz.shared.authoring.catalog.numbers import is_number, to_price
from kibitz.shared.authoring.catalog.price_changes import with_prices_due
from kibitz.shared.authoring.catalog.privacy import drop_private
from kibitz.shared.authoring.catalog.reviews import ItemFinder, in_order, read_reviews, reviews_of, without_withheld
from kibitz.shared.authoring.catalog.shop import as_shop, without_made_links
from kibitz.shared.formats.files import InputFile
from kibitz.shared.formats.tables.table import Row, Table
from kibitz.shared.platform.errors import InvalidInputError


def replace_catalog(
    agent: Agent,
    items: InputFile | None,
    reviews: InputFile | None,
    old_items: Sequence[CatalogItem],
    old_reviews: Sequence[Review],
) -> Bundle:
    """Reads an upload with the agent's settings. Its constraints, its filters and the part not given stay. Blocks."""
    if agent.catalog is None:
        raise InvalidInputError(f"The agent {agent.name} has no catalog.")
    if items is None:
        if reviews is None:
            raise InvalidInputError("Give new items, new reviews, or both.")
        table = without_withheld(read_catalog_table(reviews, agent.catalog.layout))
        read = read_reviews(table, agent.catalog.layout, ItemFinder(old_items, agent.catalog.roles))
        revised = _with_uploaded(agent, ["reviews"])
        return Bundle(revised, old_items, in_order(read, old_items), table.warnings, endings={"reviews": table.ending})

    # Set anew, so that an empty list is not taken for one to infer.
    rules = {"constraints": agent.catalog.constraints, "filters": agent.catalog.filters}
    catalog = build_catalog(agent.catalog.model_copy(update=rules), agent.language, items, reviews)
    new_reviews, warnings = catalog.reviews, catalog.warnings
    if reviews is None and not new_reviews:
        new_reviews = reviews_of(catalog.items, old_reviews)
        if lost := len(old_reviews) - len(new_reviews):
            warnings.append(f"{items.name}: reviews of items that are no longer in it are left out ({lost} in all).")
    agent = agent.model_copy(update={"catalog": catalog.spec, "price_changes": catalog.price_changes})
    bundle = Bundle(
        _with_uploaded(agent, catalog.endings), catalog.items, new_reviews, warnings, endings=catalog.endings
    )
    return with_prices_due(bundle, time.time())


def _with_uploaded(agent: Agent, parts: Iterable[CatalogPart]) -> Agent:
    return agent.model_copy(update={"uploaded": tuple(sorted({*agent.uploaded, *parts}))})


def with_kept_uploads(old: Bundle, files: Bundle) -> Bundle:
    """What the files give, with the uploads of `old` that still hold. Only changed files keep their `endings`."""
    parts: tuple[CatalogPart, ...] = ("items", "reviews")
    unchanged = [part for part in parts if _digest(old.agent, part) == _digest(files.agent, part)]
    new = replace(files, endings={part: ending for part, ending in files.endings.items() if part not in unchanged})
    kept = tuple(part for part in old.agent.uploaded if part in unchanged)
    if not (kept and old.agent.catalog and files.agent.catalog):
        return new
    spec, items, changes = files.agent.catalog, files.items, files.agent.price_changes
    if "items" in kept:
        spec, items = _with_edited_spec(spec, old.agent.catalog, old, files.agent.language)
        changes = tuple(each.model_copy(update={"price": _price(each.price, spec)}) for each in old.agent.price_changes)
    reviews = old.reviews if "reviews" in unchanged else files.reviews
    warning = f"{files.agent.name} keeps its uploaded {' and '.join(kept)}, until their file changes."
    agent = files.agent.model_copy(update={"catalog": spec, "uploaded": kept, "price_changes": changes})
    return replace(new, agent=agent, items=items, reviews=reviews_of(items, reviews), warnings=[*new.warnings, warning])


def _digest(agent: Agent, part: CatalogPart) -> str:
    return origin.digest if (origin := agent.origins.get(part)) else ""


def _with_edited_spec(
    spec: CatalogSpec, read_as: CatalogSpec, upload: Bundle, language: str
) -> tuple[CatalogSpec, Sequence[CatalogItem]]:
    """Applies an edited spec to uploaded items. Their file cannot be read again: it may be private, so is not kept."""
    rows = [Row(number, dict(item.fields)) for number, item in enumerate(without_made_links(read_as, upload.items), 1)]
    table = Table(upload.agent.name, [], []).with_rows(rows)
    newly_private = [name for name in spec.layout.private if name not in read_as.layout.private]
    # A manifest may call a column as the shop's export does, and the items as shoppers do; or the other way round.
    named = [*spec.layout.roles.model_dump().values(), *newly_private, *(rule.field for rule in spec.filters)]
    aliases = {name: found for name in named if name and not table.find(name) and (found := same_column(table, name))}
    table, private = drop_private(replace(table, aliases=aliases), spec)
    declared = spec.layout.roles.model_dump()
    found_roles = {
        role: table.find((column or "") if declared[role] is None else declared[role])
        for role, column in read_as.roles.model_dump().items()
    }
    roles = spec.roles.model_copy(update=found_roles)
    for row in table.rows:
        if roles.price and roles.price in row.cells:
            row.cells[roles.price] = _price(row.cells[roles.price], spec)
    filters = tuple(rule.model_copy(update={"field": table.find(rule.field) or rule.field}) for rule in spec.filters)
    shop = read_as.shop.model_copy(update={"url": spec.shop.url})
    items = [
        replace(item, fields=row.cells, variants=without_private(item.variants, private, roles))
        for item, row in zip(upload.items, table.rows, strict=True)
    ]
    if any(means(name, "former_price") for name in newly_private):
        items = [
            replace(item, variants=tuple(replace(each, former_price=None, sale_until=None) for each in item.variants))
            for item in items
        ]
    return as_shop(spec.model_copy(update={"roles": roles, "filters": filters, "shop": shop}), items, language, [])


def _price(cell: JsonValue, spec: CatalogSpec) -> JsonValue:
    return to_price(cell, ".", spec.layout.currency) if spec.layout.currency and is_number(cell) else cell


def has_unrecorded_upload(agent: Agent, files_version: str) -> bool:
    """An agent stored before `origins` existed has an upload if it differs from what its files gave."""
    if agent.origins or not (agent.catalog and files_version):
        return False
    return bool(agent.uploaded) or digest(agent.with_learned((), False).model_dump_json().encode()) != files_version


def with_origins(agent: Agent, files_version: str, files: Bundle) -> Agent:
    """Gives such an agent `origins`. Its files are assumed unchanged, because a dropped upload cannot be restored."""
    if not has_unrecorded_upload(agent, files_version):
        return agent
    old, new = agent.catalog or CatalogSpec(), files.packed()[0].catalog or CatalogSpec()
    differs = {"items": old.items_blob != new.items_blob, "reviews": old.reviews_blob != new.reviews_blob}
    uploaded = tuple(part for part in differs if differs[part])
    return agent.model_copy(update={"origins": files.agent.origins, "uploaded": uploaded})
