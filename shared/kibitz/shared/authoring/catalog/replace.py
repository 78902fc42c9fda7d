"""Gives a running agent new items or reviews, read as its own files were."""

import time
from collections.abc import Iterable, Sequence

from kibitz.shared.agents.agent import Agent, Part
from kibitz.shared.agents.bundle import Bundle
from kibitz.shared.agents.catalog import CatalogItem, Review
from kibitz.shared.authoring.catalog.assembly import build_catalog
from kibitz.shared.authoring.catalog.columns import read_catalog_table
from kibitz.shared.authoring.catalog.reviews import ItemFinder, in_order, read_reviews, reviews_of
from kibitz.shared.authoring.importers.sales import with_prices_due
from kibitz.shared.formats.tables.table import TableFile
from kibitz.shared.platform.errors import InvalidInputError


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


def _with_uploaded(agent: Agent, parts: Iterable[Part]) -> Agent:
    return agent.model_copy(update={"uploaded": tuple(sorted({*agent.uploaded, *parts}))})
