"""Gives a running agent new items or reviews, read as its own files were."""

from collections.abc import Sequence

from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.bundle import Bundle
from kibitz.shared.agents.catalog import CatalogItem, Review
from kibitz.shared.errors import InvalidInputError
from kibitz.shared.manifests.catalog import build_catalog
from kibitz.shared.manifests.columns import read_catalog_table
from kibitz.shared.manifests.reviews import ItemFinder, in_order, read_reviews
from kibitz.shared.tables.table import TableFile


def replace_catalog(
    agent: Agent,
    items: TableFile | None,
    reviews: TableFile | None,
    old_items: Sequence[CatalogItem],
    old_reviews: Sequence[Review],
) -> Bundle:
    """What is not given stays, and so do the constraints and filters. Blocks, and touches no disk."""
    if agent.catalog is None:
        raise InvalidInputError(f"The agent {agent.name} has no catalog.")
    if items is None:
        if reviews is None:
            raise InvalidInputError("Give new items, new reviews, or both.")
        table = read_catalog_table(reviews, agent.catalog.layout)
        read = read_reviews(table, agent.catalog.layout, ItemFinder(old_items, agent.catalog.roles))
        return Bundle(agent, old_items, in_order(read, old_items), table.warnings)

    # Set anew, so that an empty list is not taken for one to infer.
    rules = {"constraints": agent.catalog.constraints, "filters": agent.catalog.filters}
    catalog = build_catalog(agent.catalog.model_copy(update=rules), agent.language, items, reviews)
    new_reviews, warnings = catalog.reviews, catalog.warnings
    if reviews is None and not new_reviews:
        ids = {item.id for item in catalog.items}
        new_reviews = in_order([review for review in old_reviews if review.item_id in ids], catalog.items)
        if lost := len(old_reviews) - len(new_reviews):
            warnings.append(f"{items.name}: reviews of items that are no longer in it are left out ({lost} in all).")
    return Bundle(agent.model_copy(update={"catalog": catalog.spec}), catalog.items, new_reviews, warnings)


def check_not_truncated(old_items: Sequence[CatalogItem], new_items: Sequence[CatalogItem]) -> None:
    """A file that is cut at the end of a row looks whole. Only the catalog before it can give it away."""
    if old_items and not new_items:
        raise InvalidInputError(f"The new catalog has no items, and the one in service has {len(old_items):,}.")
    # The cut may have fallen inside the last item's id.
    whole = [item.id for item in new_items[:-1] or new_items]
    if len(new_items) * 2 < len(old_items) and whole == [item.id for item in old_items[: len(whole)]]:
        raise InvalidInputError(
            f"The new catalog is only the first {len(new_items):,} of the {len(old_items):,} items in service, so it "
            "looks cut short. To remove the rest, take away at most half at a time, or mark them out of stock."
        )
