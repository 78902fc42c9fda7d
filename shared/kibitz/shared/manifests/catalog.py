"""Joins what the owner declared with what the tables hold."""

from collections.abc import Sequence
from dataclasses import dataclass

from kibitz.shared.agents.agent import CatalogSpec, FilterSpec
from kibitz.shared.agents.catalog import CatalogItem, Review
from kibitz.shared.manifests.columns import named_column
from kibitz.shared.manifests.items import Items, read_items
from kibitz.shared.manifests.reviews import ItemFinder, in_order, own_reviews, read_reviews
from kibitz.shared.manifests.rules import infer_constraints, infer_filters, with_implied_rules
from kibitz.shared.tables.table import Table


@dataclass(frozen=True)
class Catalog:
    spec: CatalogSpec
    items: Sequence[CatalogItem]
    reviews: Sequence[Review]
    warnings: list[str]


def build_catalog(declared: CatalogSpec, language: str, items_table: Table, reviews_table: Table | None) -> Catalog:
    """Constraints and filters that were not declared at all are inferred."""
    read = read_items(items_table, declared, language)
    table, warnings = read.table, read.table.warnings
    constraints, filters = declared.constraints, declared.filters
    if "constraints" not in declared.model_fields_set:
        constraints = infer_constraints(table, read.roles, language)
    if "filters" not in declared.model_fields_set:
        filters = infer_filters(table, read.roles, constraints)
    if guessed := [name for name in read.private if not Table("", list(declared.layout.private), []).find(name)]:
        warnings.append(
            f"{table.name}: left out as private, going by the heading: {', '.join(guessed)}. "
            "List a column under `private` to confirm that, or under `public` to show it."
        )
    spec = declared.model_copy(
        update={
            "roles": read.roles,
            "layout": read.layout.model_copy(update={"private": tuple(read.private)}),
            "constraints": constraints,
            "filters": tuple(_on_real_column(rule, read) for rule in filters),
            "unexplained_fields": tuple(table.find(name) or name for name in declared.unexplained_fields),
        }
    )
    reviews = [review for held in read.reviews for review in own_reviews(table, *held)]
    if reviews_table:
        reviews += read_reviews(reviews_table, read.layout, ItemFinder(read.items, read.roles))
        warnings += reviews_table.warnings
    if not any(item.in_stock for item in read.items):
        warnings.append(f"{table.name}: no item is in stock, so nothing can be recommended.")
    return Catalog(with_implied_rules(spec), read.items, in_order(reviews, read.items), warnings)


def _on_real_column(rule: FilterSpec, read: Items) -> FilterSpec:
    if rule.type == "item" or not rule.field:
        return rule
    own = {"name": "name", "item_id": "item_id", read.layout.name: "name"}
    field = read.table.find(rule.field) or own.get(rule.field)
    return rule.model_copy(update={"field": field or named_column(read.table, rule.field, "a filter")})
