"""Decides what a reply draws on beside the catalog: documents, tools and tags."""

from collections.abc import Sequence

from rapidfuzz import fuzz

from kibitz.contracts.stored.v1.command_pb2 import READER_LOCAL, Dropped, Reading
from kibitz.contracts.v1.response_pb2 import Move
from kibitz.contracts.v1.turn_pb2 import TurnContext
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.turns.commands import CONSTRAINING, ON_SALE, QUANTITY
from kibitz.shared.agents.turns.documents import DocumentSearch, Found
from kibitz.shared.agents.turns.items import is_unanswered, items_in, reviews

MAX_DOCUMENT_QUERIES = 4

_OPEN = ("task", "consult", "chat")
_LOOSE_COPY = 80


async def complete_moves(
    moves: Sequence[Move], reading: Reading, agent: Agent, turn: TurnContext, documents: DocumentSearch
) -> list[Move]:
    """Adds a move for each part of the message that has none, and passages to each question and task."""
    standalone = reading.standalone or turn.message.text
    moves = [*moves, *_unanswered(reading, turn.message.text)]
    # Small talk beside something else needs no words of its own.
    moves = [move for move in moves if not move.HasField("chat")] or moves[:1] or [Move(chat=Move.Chat())]
    if turn.options.attachments and not _kinds(moves) & {"task", "consult", "offer"}:
        moves = [Move(task=Move.Task(text=standalone)), *(move for move in moves if not move.HasField("chat"))]
    elif _may_be_for_documents(reading, agent) and (found := await documents.search(standalone)).answers:
        return [_consult(standalone, found)]
    return await _with_passages(moves, standalone, reading.enriching_questions, documents)


async def _with_passages(
    moves: list[Move], standalone: str, enriching: Sequence[str], documents: DocumentSearch
) -> list[Move]:
    """Searches the documents once, for all the questions and tasks of the message."""
    open_moves = [move for move in moves if move.HasField("consult") or move.HasField("task")]
    for move in open_moves[MAX_DOCUMENT_QUERIES:]:
        if move.HasField("consult"):
            move.unanswered.parts.append(move.consult.question)
    searched = open_moves[:MAX_DOCUMENT_QUERIES]
    # A reader may copy a follow-up without its subject, which the standalone message has.
    queries = [standalone if len(moves) == 1 else move.consult.question or move.task.text for move in searched]
    # "Can I return it?" is asked about an item, and only a document knows.
    unknown = " ".join(
        dict.fromkeys(it.question.text for move in moves for it in move.tell.answers if is_unanswered(it))
    )
    found = await documents.search_all([*queries, unknown] if unknown else queries, enriching)
    for move, own in zip(searched, found, strict=False):
        part = move.consult if move.HasField("consult") else move.task
        part.passage_numbers[:], part.answer_numbers[:] = own.numbers, own.answers
    if unknown and found[-1].answers:
        moves.append(_consult(unknown, found[-1]))
    return moves


def _consult(question: str, found: Found) -> Move:
    return Move(consult=Move.Consult(question=question, passage_numbers=found.numbers, answer_numbers=found.answers))


def needs_tools(moves: Sequence[Move], reading: Reading, agent: Agent, turn: TurnContext) -> bool:
    """A model with tools is shown no reviews, so a reply that has reviews gets tools only if the message needs them."""
    kinds = _kinds(moves)
    if "task" in kinds or turn.options.attachments or turn.options.allowed_values:
        return True
    may_help = (
        not kinds.isdisjoint(_OPEN)
        or kinds == {"survey"}
        or any(is_unanswered(answer) for move in moves for answer in move.tell.answers)
    )
    has_reviews = any(reviews(item) for move in moves for item in items_in(move))
    return _matches_no_filter(reading, agent) or (may_help and not has_reviews)


def needs_memories(moves: Sequence[Move]) -> bool:
    """Preferences shape an offer through the state. Other memories matter only in open conversation."""
    return not _kinds(moves).isdisjoint(_OPEN)


def _kinds(moves: Sequence[Move]) -> set[str | None]:
    return {move.WhichOneof("kind") for move in moves}


def _unanswered(reading: Reading, text: str) -> list[Move]:
    """Moves for dropped commands. A model's are left out if the local reader then read the whole message."""
    first = reading.commands[0]
    is_read_again = first.reader == READER_LOCAL and first.value != "not_understood"
    named = [each for each in reading.dropped if each.unknown_names]
    lost = [
        it for it in reading.dropped if it not in named and not (is_read_again and it.command.reader != first.reader)
    ]
    moves = []
    for dropped in (named, lost):
        if parts := dict.fromkeys(filter(None, (_part_of(text, each) for each in dropped))):
            names = dict.fromkeys(name for each in dropped for name in each.unknown_names)
            moves.append(Move(unanswered=Move.Unanswered(parts=parts, unknown_names=names)))
    return moves


def _part_of(text: str, dropped: Dropped) -> str:
    """The words of the message that a dropped command rests on. Empty if the model made them up."""
    said = dropped.command.said
    if dropped.reason != Dropped.REASON_NOT_SAID:
        return said or text
    near = fuzz.partial_ratio_alignment(said.lower(), text.lower(), score_cutoff=_LOOSE_COPY)
    return text[near.dest_start : near.dest_end].strip() if near else ""


def _may_be_for_documents(reading: Reading, agent: Agent) -> bool:
    return reading.commands[0].may_ask or _matches_no_filter(reading, agent)


def _matches_no_filter(reading: Reading, agent: Agent) -> bool:
    """The local reader found nothing in the message that the catalog can be filtered by."""
    filtered = {*agent.catalog.filter_keys(), ON_SALE, QUANTITY} if agent.catalog else set()
    return agent.catalog is not None and all(
        each.reader == READER_LOCAL
        and (
            each.value == "not_understood"
            or (each.verb in CONSTRAINING and each.key not in filtered and not each.is_option)
        )
        for each in reading.commands
    )
