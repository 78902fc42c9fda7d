"""One version of an agent's catalog, ready for searches and questions."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kibitz.contracts.stored.v1.catalog_pb2 import Item
from kibitz.retrieval.facets import Facets
from kibitz.retrieval.facts.sheet import FactSheet
from kibitz.retrieval.index.catalog_index import CatalogIndex, build_index
from kibitz.retrieval.index.vector_cache import VectorCache
from kibitz.retrieval.ranking.priors import reputation
from kibitz.retrieval.rules.catalog_rules import CatalogRules
from kibitz.retrieval.sentiment.lexicon import SentimentLexicon, lexicon
from kibitz.shared import extensions
from kibitz.shared.agents.agent import Agent, CatalogSpec
from kibitz.shared.agents.catalog import CatalogItem, Review
from kibitz.shared.models.encoders.encoder import Encoder
from kibitz.shared.models.index_cache import NOT_CACHED, IndexFolder
from kibitz.shared.web.geocoding import Geocoding


@dataclass(frozen=True)
class SearchableCatalog:
    spec: CatalogSpec
    index: CatalogIndex
    rules: CatalogRules
    facts: FactSheet
    facets: Facets
    reputation: NDArray[np.float64]
    position_by_id: dict[str, int]
    names: frozenset[str]

    def positions(self, ids: Iterable[str]) -> list[int]:
        """Ids that this version lacks are left out."""
        return [self.position_by_id[item_id] for item_id in ids if item_id in self.position_by_id]

    def items(self, ids: Iterable[str]) -> list[Item]:
        """With their details."""
        return [self.facts.detailed(position) for position in self.positions(ids)]


async def open_catalog(
    agent: Agent,
    items: Sequence[CatalogItem],
    reviews: Sequence[Review] | Callable[[], Awaitable[Sequence[Review]]],
    cache: VectorCache,
    derived: IndexFolder = NOT_CACHED,
    geocoding: Geocoding | None = None,
) -> SearchableCatalog:
    """`reviews` may be a function that fetches them, since an index that was kept has no need of them."""
    spec = agent.catalog or CatalogSpec()
    # First, so that a broken extension is reported before minutes of embedding.
    rules = await asyncio.to_thread(CatalogRules, agent, items, derived, geocoding)
    wording = await asyncio.to_thread(lexicon, agent.language)
    given = {Sequence[CatalogItem]: items, SentimentLexicon: wording, Encoder: cache.encoder}
    if (index := await asyncio.to_thread(derived.load, CatalogIndex, given)) is None:
        index = await build_index(spec, agent.language, items, await reviews() if callable(reviews) else reviews, cache)
        await asyncio.to_thread(derived.save, index, given)
    return SearchableCatalog(
        spec=spec,
        index=index,
        rules=rules,
        facts=await asyncio.to_thread(FactSheet, agent, items, cache.encoder, derived),
        facets=await asyncio.to_thread(Facets, extensions.Catalog(spec, items, agent.language), rules.measures),
        reputation=await asyncio.to_thread(reputation, index, spec.roles.rating),
        position_by_id={item.id: position for position, item in enumerate(items)},
        names=frozenset(item.name for item in items),
    )
