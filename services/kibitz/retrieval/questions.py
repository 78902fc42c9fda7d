"""Questions about items, answered from metadata first, then from each item's own reviews."""

import numpy as np
from numpy.typing import NDArray

from kibitz.contracts.stored.v1.catalog_pb2 import Item, Question
from kibitz.contracts.v1.retrieval_pb2 import Answer, AskRequest, AskResult
from kibitz.retrieval.catalog import SearchableCatalog
from kibitz.retrieval.evidence.answers import answering_quotes, confirming_quote
from kibitz.retrieval.evidence.item_names import without_name
from kibitz.retrieval.evidence.quotes import complaints, representative
from kibitz.shared.platform.workers.turn_steps import run_step


async def ask(catalog: SearchableCatalog, request: AskRequest) -> AskResult:
    distance_km = None
    if any(question.HasField("comparison") for question in request.questions):
        distance_km = (await catalog.rules.select(request.state, only_new=False)).distance_km
    answers = [await run_step(_answer, catalog, question, request, distance_km) for question in request.questions]
    items = [item for answer in answers for item in answer.items]
    asked_about = {item.id for item in items}
    for item in items:
        item.MergeFrom(catalog.facts.asked_about(catalog.position_by_id[item.id], len(asked_about)))
    return AskResult(answers=answers)


def _answer(
    catalog: SearchableCatalog, question: Question, request: AskRequest, distance_km: NDArray[np.float64] | None
) -> Answer:
    positions = catalog.positions(question.item_ids)
    if not question.HasField("comparison"):
        items = [_about(catalog, question, position, request.asked_at) for position in positions]
        return Answer(question=question, items=items)
    facts, winner_ids = catalog.facts.compare(question, positions, distance_km)
    items = [catalog.facts.card(position) for position in positions]
    for item, position in zip(items, positions, strict=True):
        item.facts.extend(facts.get(position, []))
        if distance_km is not None and np.isfinite(distance_km[position]):
            item.distance_km = distance_km[position]
    return Answer(question=question, items=items, winner_ids=winner_ids)


def _about(catalog: SearchableCatalog, question: Question, position: int, asked_at: float) -> Item:
    index = catalog.index
    item = catalog.facts.card(position)
    item.facts.extend(catalog.facts.answer(question, position, asked_at))
    if question.overview:
        item.evidence.extend(representative(index.prose, position))
    elif catalog.facts.seeks_drawbacks(question, position):
        item.evidence.extend(complaints(index.prose, position))
    elif all(fact.HasField("holds") for fact in item.facts):
        query = index.query_encoder.encode(without_name(question.text, item.name))
        item.evidence.extend((confirming_quote if item.facts else answering_quotes)(index.prose, query, position))
    if not (item.facts or item.evidence):
        item.facts.extend(catalog.facts.described_as(question, position))
    return item
