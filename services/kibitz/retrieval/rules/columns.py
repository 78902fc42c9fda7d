"""Reads one field of every item."""

from collections.abc import Sequence

from pydantic import JsonValue

from kibitz.shared.agents.catalog import CatalogItem


def column(items: Sequence[CatalogItem], field: str | None) -> list[JsonValue]:
    if field == "name":
        return [item.name for item in items]
    if field == "item_id":
        return [item.id for item in items]
    return [item.fields.get(field or "") for item in items]


def field_names(items: Sequence[CatalogItem]) -> list[str]:
    return list(dict.fromkeys(name for item in items for name in item.fields))
