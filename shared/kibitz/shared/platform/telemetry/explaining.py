"""What a call was asked and what it found, as attributes of its span. Tables are JSON, for attributes are flat."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message
from opentelemetry import trace
from pydantic_core import to_json

from kibitz.contracts.stored.v1.catalog_pb2 import Item
from kibitz.contracts.stored.v1.command_pb2 import VERB_DROP, Command, Dropped, Reading
from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_NOT, STRENGTH_SOFT, Constraint
from kibitz.contracts.stored.v1.turn_pb2 import Intent
from kibitz.contracts.v1.code_exec_pb2 import RunRequest, RunResult, RunStatus
from kibitz.contracts.v1.intent_pb2 import UnderstandRequest
from kibitz.contracts.v1.knowledge_pb2 import ConsultRequest, ConsultResult
from kibitz.contracts.v1.memory_sleep_pb2 import Recollection, RecollectRequest
from kibitz.contracts.v1.response_pb2 import ReplyRequest
from kibitz.contracts.v1.retrieval_pb2 import AskRequest, AskResult, SearchRequest, SearchResult
from kibitz.shared.agents.turns.commands import CONSTRAINING, intents_of, reader_name, verb_name
from kibitz.shared.platform.telemetry import names
from kibitz.shared.platform.telemetry.spans import current_telemetry

MAX_ROWS = 20

Pairs = Iterator[tuple[str, Any]]


def table(rows: Iterable[dict[str, Any]]) -> str:
    return to_json([row for row, _ in zip(rows, range(MAX_ROWS), strict=False)]).decode()


def note(name: str, value: str | int) -> None:
    """For what a service knows and its reply does not say."""
    trace.get_current_span().set_attribute(name, value)


def explain(request: Message, reply: Message | None) -> None:
    """Adds to the current span. A stream's replies are not looked at."""
    if (explainer := _EXPLAINERS.get(type(request))) and (current := trace.get_current_span()).is_recording():
        for name, value in explainer(request, reply, current_telemetry.get().records_content):
            if value and value != "[]":
                current.set_attribute(name, value)


def _reading(request: UnderstandRequest, found: Reading, with_content: bool) -> Pairs:
    commands = found.commands
    yield names.READER, reader_name(commands[0].reader)
    rows = [*(_command(each, "") for each in commands), *(_command(it.command, _reason(it)) for it in found.dropped)]
    yield names.COMMANDS, to_json(rows).decode()
    yield names.INTENTS, [Intent.Name(each).removeprefix("INTENT_").lower() for each in intents_of(commands)]
    yield names.CHANGED_KEYS, _keys(each for each in commands if each.key and each.verb in (*CONSTRAINING, VERB_DROP))
    yield names.NAMED_ITEMS, table({"id": item, "as": verb_name(it.verb)} for it in commands for item in it.item_ids)
    if with_content:
        yield names.UNDERSTANDING, to_json(MessageToDict(found, preserving_proto_field_name=True)).decode()


def _command(command: Command, dropped: str) -> dict[str, str]:
    # A key that did not pass the validator may be a person's word.
    key = "" if dropped else command.key
    return {"do": verb_name(command.verb), "key": key, "reader": reader_name(command.reader), "dropped": dropped}


def _reason(dropped: Dropped) -> str:
    return Dropped.Reason.Name(dropped.reason).removeprefix("REASON_").lower().replace("_", " ")


def _search(request: SearchRequest, found: SearchResult, with_content: bool) -> Pairs:
    constraints = request.state.constraints
    yield names.HARD_KEYS, _keys(each for each in constraints if each.strength != STRENGTH_SOFT)
    yield (
        names.GEN_AI_DOCUMENTS,
        table({"id": it.id, "name": it.name, "score": round(it.score, 3)} for it in found.items),
    )
    yield names.RELAXATIONS, table({"without": it.key, "items": it.item_count} for it in found.shortfall.relaxations)
    yield from _evidence(found.items, with_content)
    if with_content:
        wishes = [{"key": "", "value": wish, "kind": "wish"} for wish in request.state.wishes]
        yield names.GEN_AI_QUERY, request.query
        yield names.CONSTRAINTS, table([*map(_constraint, constraints), *wishes])


def _answers(request: AskRequest, found: AskResult, with_content: bool) -> Pairs:
    items = [item for answer in found.answers for item in answer.items]
    facts = ({"id": it.id, "name": it.name, "facts": ", ".join(fact.label for fact in it.facts)} for it in items)
    yield names.GEN_AI_DOCUMENTS, table(facts)
    yield from _evidence(items, with_content)
    if with_content:
        yield names.GEN_AI_QUERY, "\n".join(question.text for question in request.questions)


def _evidence(items: Iterable[Item], with_content: bool) -> Pairs:
    quotes = [(item, quote) for item in items for quote in (*item.evidence, *item.objections)]
    yield (
        names.EVIDENCE,
        table({"item": it.id, "review": quote.id, "score": round(quote.score, 3)} for it, quote in quotes),
    )
    if with_content:
        yield (
            names.PASSAGES,
            table({"review": quote.id, "for": quote.aspect, "text": quote.text} for _, quote in quotes),
        )


def _passages(request: ConsultRequest, found: ConsultResult, with_content: bool) -> Pairs:
    # An upload's name and headings are a person's words.
    rows = (
        {"id": str(each.number), "name": "an upload" if request.files else each.title, "score": round(each.score, 3)}
        for each in found.passages
    )
    yield names.GEN_AI_DOCUMENTS, table(rows)
    if with_content:
        yield names.GEN_AI_QUERY, request.query
        yield names.PASSAGES, table({"id": it.number, "source": it.source, "text": it.text} for it in found.passages)


def _recollection(request: RecollectRequest, found: Recollection, with_content: bool) -> Pairs:
    yield names.MEMORY_PREFERENCE_KEYS, _keys(found.preferences)
    if with_content:
        told = [*found.sentiments, *found.memories]
        yield names.GEN_AI_QUERY, "\n".join(request.queries)
        yield names.MEMORY_TEXTS, table({"id": each.id, "kind": each.kind, "text": each.text} for each in told)


def _reply(request: ReplyRequest, _: None, with_content: bool) -> Pairs:
    yield names.MOVES, [move.WhichOneof("kind") for move in request.moves]


def _run(request: RunRequest, result: RunResult, with_content: bool) -> Pairs:
    yield names.CODE_LANGUAGE, request.WhichOneof("code")
    yield names.CODE_STATUS, RunStatus.Name(result.status).removeprefix("RUN_STATUS_").lower()
    yield names.CODE_FILES, len(result.files) + len(result.plots)
    if with_content:
        yield names.CODE_SOURCE, request.python or request.shell
        yield names.CODE_OUTPUT, "\n".join([result.output, *result.notices])


def _keys(constraints: Iterable[Constraint | Command]) -> list[str]:
    return list(dict.fromkeys(each.key for each in constraints))


def _constraint(constraint: Constraint) -> dict[str, str]:
    wanted = "soft" if constraint.strength == STRENGTH_SOFT else "hard"
    kind = "excluded" if constraint.operator == OPERATOR_NOT else wanted
    return {"key": constraint.key, "value": constraint.value, "kind": kind}


_EXPLAINERS: dict[type[Message], Callable[[Any, Any, bool], Pairs]] = {
    UnderstandRequest: _reading,
    SearchRequest: _search,
    AskRequest: _answers,
    ConsultRequest: _passages,
    RecollectRequest: _recollection,
    ReplyRequest: _reply,
    RunRequest: _run,
}
