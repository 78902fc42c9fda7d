"""What the spans of searches and questions show."""

from collections.abc import Iterable

from kibitz.contracts.stored.v1.catalog_pb2 import Item
from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_NOT, STRENGTH_SOFT, Constraint
from kibitz.contracts.v1.knowledge_pb2 import ConsultRequest, ConsultResult
from kibitz.contracts.v1.retrieval_pb2 import AskRequest, AskResult, SearchRequest, SearchResult
from kibitz.shared.agents.turns.commands import keys_of
from kibitz.shared.platform.telemetry import names
from kibitz.shared.platform.telemetry.attributes import SpanAttributes, records_content, table


def search_attributes(request: SearchRequest, found: SearchResult) -> SpanAttributes:
    constraints = request.state.constraints
    yield names.HARD_KEYS, keys_of(each for each in constraints if each.strength != STRENGTH_SOFT)
    scores = ({"id": it.id, "name": it.name, "score": round(it.score, 3)} for it in found.items)
    yield names.GEN_AI_DOCUMENTS, table(scores)
    yield names.RELAXATIONS, table({"without": it.key, "items": it.item_count} for it in found.shortfall.relaxations)
    yield from _evidence(found.items)
    if records_content():
        wishes = [{"key": "", "value": wish, "kind": "wish"} for wish in request.state.wishes]
        yield names.GEN_AI_QUERY, request.query
        yield names.CONSTRAINTS, table([*map(_constraint, constraints), *wishes])


def answer_attributes(request: AskRequest, found: AskResult) -> SpanAttributes:
    items = [item for answer in found.answers for item in answer.items]
    # A fact's label may repeat the question, as in "open on Sunday at 9 pm".
    facts = ({"id": it.id, "name": it.name, "facts": ", ".join(fact.field for fact in it.facts)} for it in items)
    yield names.GEN_AI_DOCUMENTS, table(facts)
    yield from _evidence(items)
    if records_content():
        yield names.GEN_AI_QUERY, "\n".join(question.text for question in request.questions)


def passage_attributes(request: ConsultRequest, found: ConsultResult) -> SpanAttributes:
    passages = [passage for result in found.results for passage in result.passages]
    # The titles of uploads and lessons are people's words.
    titles = ("an upload" if request.files else "a lesson" if each.lesson_id else each.title for each in passages)
    rows = (
        {"id": str(each.number), "name": title, "score": round(each.score, 3)}
        for each, title in zip(passages, titles, strict=True)
    )
    yield names.GEN_AI_DOCUMENTS, table(rows)
    if records_content():
        yield names.GEN_AI_QUERY, "\n".join(request.queries)
        yield names.PASSAGES, table({"id": it.number, "source": it.source, "text": it.text} for it in passages)


def _evidence(items: Iterable[Item]) -> SpanAttributes:
    quotes = [(item, quote) for item in items for quote in (*item.evidence, *item.objections)]
    yield names.EVIDENCE, table({"item": item.id, "review": it.id, "score": round(it.score, 3)} for item, it in quotes)
    if records_content():
        yield names.PASSAGES, table({"review": it.id, "for": it.aspect, "text": it.text} for _, it in quotes)


def _constraint(constraint: Constraint) -> dict[str, str]:
    wanted = "soft" if constraint.strength == STRENGTH_SOFT else "hard"
    kind = "excluded" if constraint.operator == OPERATOR_NOT else wanted
    return {"key": constraint.key, "value": constraint.value, "kind": kind}
