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
from kibitz.retrieval.ranking.fusion import reputation
from kibitz.retrieval.rules.catalog_rules import CatalogRules
from kibitz.retrieval.sentiment.polarity import SentimentLexicon, lexicon_for
from kibitz.shared import extensions
from kibitz.shared.agents.agent import Agent, CatalogSpec
from kibitz.shared.agents.catalog import CatalogItem, Review
from kibitz.shared.models.encoders.encoder import Encoder
from kibitz.shared.models.index_cache import NOT_CACHED, IndexFolder
from kibitz.shared.web.geocoding import Geocoding


@dataclass(frozen=True)
class SearchableCatalog:
    spec: CatalogSpec
    language: str
    index: CatalogIndex
    rules: CatalogRules
    facts: FactSheet
    facets: Facets
    reputation: NDArray[np.float64]
    names: frozenset[str]

    def items(self, ids: Iterable[str]) -> list[Item]:
        """With their details."""
        return [self.facts.detailed(position) for position in self.rules.positions(ids)]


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
    lexicon = await asyncio.to_thread(lexicon_for, agent.language)
    given = {Sequence[CatalogItem]: items, SentimentLexicon: lexicon, Encoder: cache.encoder}
    if (index := await asyncio.to_thread(derived.load, CatalogIndex, given)) is None:
        index = await build_index(spec, agent.language, items, await reviews() if callable(reviews) else reviews, cache)
        await asyncio.to_thread(derived.save, index, given)
    return SearchableCatalog(
        spec=spec,
        language=agent.language,
        index=index,
        rules=rules,
        facts=await asyncio.to_thread(FactSheet, agent, items, cache.encoder, derived),
        facets=await asyncio.to_thread(Facets, extensions.Catalog(spec, items, agent.language), rules.measures),
        reputation=await asyncio.to_thread(reputation, index, spec.roles.rating),
        names=frozenset(item.name for item in items),
    )
