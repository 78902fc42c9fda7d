"""One version of an agent's catalog, ready for searches and questions."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kibitz.retrieval.facts.sheet import FactSheet
from kibitz.retrieval.index.catalog_index import CatalogIndex, build_index
from kibitz.retrieval.index.vector_cache import VectorCache
from kibitz.retrieval.ranking.standing import reputation
from kibitz.retrieval.rules.catalog_rules import CatalogRules
from kibitz.shared.agents.agent import Agent, CatalogSpec
from kibitz.shared.agents.catalog import CatalogItem, Review


@dataclass(frozen=True)
class Catalog:
    spec: CatalogSpec
    index: CatalogIndex
    rules: CatalogRules
    facts: FactSheet
    reputation: NDArray[np.float64]
    position_by_id: dict[str, int]
    names: frozenset[str]

    def positions(self, ids: Iterable[str]) -> list[int]:
        """Ids that this version lacks are left out."""
        return [self.position_by_id[item_id] for item_id in ids if item_id in self.position_by_id]


async def open_catalog(
    agent: Agent, items: Sequence[CatalogItem], reviews: Sequence[Review], cache: VectorCache
) -> Catalog:
    spec = agent.catalog or CatalogSpec()
    # First, so that a broken extension is reported before minutes of embedding.
    rules = await asyncio.to_thread(CatalogRules, agent, items)
    index = await build_index(spec, agent.language, items, reviews, cache)
    return Catalog(
        spec=spec,
        index=index,
        rules=rules,
        facts=await asyncio.to_thread(FactSheet, agent, items, cache.encoder),
        reputation=await asyncio.to_thread(reputation, index, spec.roles.rating),
        position_by_id={item.id: position for position, item in enumerate(items)},
        names=frozenset(item.name for item in items),
    )
