"""Everything that is searched in one version of a catalog, and how it is built."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kibitz.retrieval.index.query import QueryEncoder
from kibitz.retrieval.index.sentence_index import SentenceIndex
from kibitz.retrieval.index.sentences import cut_catalog
from kibitz.retrieval.index.skus import Skus
from kibitz.retrieval.index.trait_index import TraitIndex
from kibitz.retrieval.index.traits import collect_traits
from kibitz.retrieval.index.vector_cache import VectorCache
from kibitz.retrieval.sentiment.lexicon import lexicon
from kibitz.retrieval.sentiment.tone import LabelledVectors, tone_examples
from kibitz.shared.agents.agent import CatalogSpec
from kibitz.shared.agents.catalog import CatalogItem, Review
from kibitz.shared.platform.array_serialization import Stored


@dataclass(frozen=True)
class CatalogIndex(Stored):
    """An item is known by its position in `items`."""

    items: Sequence[CatalogItem]
    query_encoder: QueryEncoder
    prose: SentenceIndex
    """The reviews and the descriptions."""
    traits: TraitIndex
    skus: Skus


async def build_index(
    spec: CatalogSpec, language_code: str, items: Sequence[CatalogItem], reviews: Sequence[Review], cache: VectorCache
) -> CatalogIndex:
    wording = await asyncio.to_thread(lexicon, language_code)
    examples = tone_examples(language_code)
    sentences = await asyncio.to_thread(cut_catalog, items, reviews, spec.roles.description)
    traits = await asyncio.to_thread(collect_traits, items, spec.roles)

    example_vectors = await cache.vectors(list(examples), "Indexing examples")
    trait_vectors = await cache.compact_vectors([trait.text for trait in traits.distinct], "Indexing items")
    sentence_vectors = await cache.compact_vectors(sentences.texts, "Indexing reviews")

    def assemble() -> CatalogIndex:
        labelled = LabelledVectors(example_vectors, np.array(list(examples.values()), dtype=np.float32))
        unrelated = _typical_cosine(example_vectors.astype(np.float32))
        return CatalogIndex(
            items=items,
            query_encoder=QueryEncoder(cache.encoder, wording, spec.domain),
            prose=SentenceIndex(sentences, sentence_vectors, wording, labelled, unrelated),
            traits=TraitIndex(traits, trait_vectors, wording, unrelated, len(items)),
            skus=Skus(items, spec.roles.sku),
        )

    return await asyncio.to_thread(assemble)


def _typical_cosine(vectors: NDArray[np.float32]) -> float:
    return float(np.median(vectors @ vectors.T))
