"""Uploaded items and reviews stay in service, whatever else the owner edits, until their own files change."""

from dataclasses import replace

from pydantic import JsonValue

from kibitz.shared.agents.agent import Agent, CatalogSpec, Part
from kibitz.shared.agents.bundle import Bundle, digest
from kibitz.shared.agents.catalog import CatalogItem
from kibitz.shared.authoring.catalog.numbers import is_number, to_price
from kibitz.shared.authoring.catalog.privacy import drop_private
from kibitz.shared.authoring.catalog.reviews import reviews_of
from kibitz.shared.formats.tables.table import Row, Table, heading_key


def keeping_uploads(old: Bundle, files: Bundle) -> Bundle:
    """What the files give, with the uploads of `old` that still hold. Only changed files keep their `endings`."""
    parts: tuple[Part, ...] = ("items", "reviews")
    unchanged = [part for part in parts if _digest(old.agent, part) == _digest(files.agent, part)]
    new = replace(files, endings={part: ending for part, ending in files.endings.items() if part not in unchanged})
    kept = tuple(part for part in old.agent.uploaded if part in unchanged)
    if not (kept and old.agent.catalog and files.agent.catalog):
        return new
    spec, items, changes = files.agent.catalog, files.items, files.agent.price_changes
    if "items" in kept:
        spec, items = _under(spec, old.agent.catalog, old)
        changes = tuple(each.model_copy(update={"price": _price(each.price, spec)}) for each in old.agent.price_changes)
    reviews = old.reviews if "reviews" in unchanged else files.reviews
    warning = f"{files.agent.name} keeps its uploaded {' and '.join(kept)}, until their file changes."
    agent = files.agent.model_copy(update={"catalog": spec, "uploaded": kept, "price_changes": changes})
    return replace(new, agent=agent, items=items, reviews=reviews_of(items, reviews), warnings=[*new.warnings, warning])


def _digest(agent: Agent, part: Part) -> str:
    return origin.digest if (origin := agent.origins.get(part)) else ""


def _under(spec: CatalogSpec, read_as: CatalogSpec, upload: Bundle) -> tuple[CatalogSpec, list[CatalogItem]]:
    """The edited rules, on the columns as the upload spells them. The upload's file is not kept, for its secrets."""
    rows = [Row(number, dict(item.fields)) for number, item in enumerate(upload.items, 1)]
    table, _ = drop_private(Table(upload.agent.name, [], []).with_rows(rows), spec)
    declared = spec.layout.roles.model_dump()
    roles = {
        role: table.find((column or "") if declared[role] is None else declared[role])
        for role, column in read_as.roles.model_dump().items()
    }
    for row in table.rows:
        if (price := roles["price"]) and price in row.cells:
            row.cells[price] = _price(row.cells[price], spec)
    spelling = {heading_key(column): column for column in table.columns}
    filters = [
        rule.model_copy(update={"field": spelling.get(heading_key(rule.field), rule.field)}) for rule in spec.filters
    ]
    spec = spec.model_copy(update={"roles": spec.roles.model_copy(update=roles), "filters": tuple(filters)})
    return spec, [replace(item, fields=row.cells) for item, row in zip(upload.items, table.rows, strict=True)]


def _price(cell: JsonValue, spec: CatalogSpec) -> JsonValue:
    return to_price(cell, ".", spec.layout.currency) if spec.layout.currency and is_number(cell) else cell


def has_unrecorded_upload(agent: Agent, files_version: str) -> bool:
    """A version from before `origins` shows an upload only by differing from what its files gave."""
    if agent.origins or not (agent.catalog and files_version):
        return False
    return bool(agent.uploaded) or digest(agent.with_learned(()).model_dump_json().encode()) != files_version


def with_origins(agent: Agent, files_version: str, files: Bundle) -> Agent:
    """Takes the files behind an unrecorded upload to be unchanged, for the upload could not be got back."""
    if not has_unrecorded_upload(agent, files_version):
        return agent
    old, new = agent.catalog or CatalogSpec(), files.packed()[0].catalog or CatalogSpec()
    differs = {"items": old.items_blob != new.items_blob, "reviews": old.reviews_blob != new.reviews_blob}
    uploaded = tuple(part for part in differs if differs[part])
    return agent.model_copy(update={"origins": files.agent.origins, "uploaded": uploaded})
