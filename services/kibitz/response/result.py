"""Decides a reply's result from its moves and from what the reply really did, with no further model call."""

import re
from collections.abc import Iterator

from kibitz.contracts.stored.v1 import turn_pb2 as results
from kibitz.contracts.stored.v1.turn_pb2 import Result
from kibitz.contracts.v1.response_pb2 import Move, ReplyPiece, ReplyRequest
from kibitz.contracts.v1.retrieval_pb2 import Answer
from kibitz.response.checker.availability import has_denial
from kibitz.response.checker.quotes import without_quotes
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.turns.items import is_unanswered
from kibitz.shared.language.loader import LANGUAGES, language_data
from kibitz.shared.language.text import fold, words
from kibitz.shared.language.wordlists import any_of, in_any_language

# The first of these that any part of the message has is the turn's, so one unanswered part outweighs the others.
_PRECEDENCE = (
    results.RESULT_NOT_KNOWN,
    results.RESULT_NOTHING_FITS,
    results.RESULT_NOT_UNDERSTOOD,
    results.RESULT_ANSWERED,
    results.RESULT_ASKED_BACK,
    results.RESULT_NOTED,
    results.RESULT_SMALL_TALK,
)
_WHATEVER_IS_WRITTEN = {
    "compare": results.RESULT_ANSWERED,
    "show_basket": results.RESULT_ANSWERED,
    "unmeasured": results.RESULT_NOT_KNOWN,
    "no_match": results.RESULT_NOTHING_FITS,
    "unavailable": results.RESULT_NOTHING_FITS,
    "clarify": results.RESULT_ASKED_BACK,
    "ask_option": results.RESULT_ASKED_BACK,
    "conflict": results.RESULT_ASKED_BACK,
    "basket_change": results.RESULT_NOTED,
    "remind": results.RESULT_NOTED,
    # Only `dialogue` knows whether it opens one.
    "handoff": results.RESULT_NOTED,
}
_MISSED_TALK = {"not_understood": results.RESULT_NOT_UNDERSTOOD, "unhelpful": results.RESULT_NOT_KNOWN}

_ADMISSION = re.compile(
    "|".join(rf"\b(?:{each})\b" for code in LANGUAGES for each in language_data(code, "replies.checking.admissions"))
)
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)
_PLEASANTRY = re.compile(any_of(" ".join(words(each)) for each in in_any_language("chat.pleasantries")))
# A model that cannot answer says so at its start or its end. The middle of a long reply may be a story or a letter.
_ENDS_CHARACTERS = 400
_LONGEST_PLEASANTRY = 100


def admits_not_knowing(text: str) -> bool:
    """Whether a model says, in its own words, that it does not know or cannot do something."""
    prose = _CODE.sub(" ", text)
    ends = without_quotes(f"{prose[:_ENDS_CHARACTERS]}\n{prose[-_ENDS_CHARACTERS:]}")
    return bool(_ADMISSION.search(fold(ends).replace("’", "'")))


def _is_pleasantry(message: str) -> bool:
    said = " ".join(words(message[:_LONGEST_PLEASANTRY]))
    return len(message) <= _LONGEST_PLEASANTRY and bool(said) and not _PLEASANTRY.sub("", said).strip()


class WrittenReply:
    """Follows a reply's pieces."""

    def __init__(self, request: ReplyRequest, agent: Agent) -> None:
        self._request = request
        self._agent = agent
        self._text = ""
        self._cited: set[int] = set()
        self._offered: set[str] | None = None
        self._is_templated = self._has_acted = self._is_passed_on = False

    def add(self, piece: ReplyPiece) -> None:
        self._text += piece.text
        self._cited.update(each.number for each in piece.citations)
        self._is_templated |= piece.is_templated
        self._has_acted |= piece.has_acted
        self._is_passed_on |= piece.HasField("handover")
        if piece.HasField("offered"):
            self._offered = {item.id for item in piece.offered.items}

    def result(self) -> Result:
        if self._is_passed_on:  # This stands only if no other agent takes the message.
            return results.RESULT_NOT_KNOWN
        found = {result for move in self._request.moves for result in self._results_of(move)}
        return min(found, key=_PRECEDENCE.index, default=results.RESULT_SMALL_TALK)

    def _results_of(self, move: Move) -> Iterator[Result]:
        match kind := move.WhichOneof("kind"):
            case "consult":
                yield _known_if(self._is_grounded(move.consult) and not self._admits())
            case "task":
                yield self._of_task(move.task)
            case "tell":
                yield from (_known_if(self._tells(answer)) for answer in move.tell.answers)
            case "offer":
                yield results.RESULT_ANSWERED if self._offers(move.offer) else results.RESULT_NOTHING_FITS
            case "survey":
                yield results.RESULT_ANSWERED if move.survey.item_count else results.RESULT_NOTHING_FITS
            case "chat" if self._cited or self._has_acted:
                yield _known_if(not self._admits())
            case _:
                yield _WHATEVER_IS_WRITTEN.get(kind or "") or _of_remark(move)

    def _admits(self) -> bool:
        return not self._is_templated and admits_not_knowing(self._text)

    def _is_grounded(self, asked: Move.Consult | Move.Task) -> bool:
        """A section counts for every question but where it was found only for another."""
        found = {n for it in self._request.moves for n in (*it.consult.passage_numbers, *it.task.passage_numbers)}
        return self._has_acted or bool(self._cited - found.difference(asked.passage_numbers))

    def _of_task(self, task: Move.Task) -> Result:
        agent, context = self._agent, self._request.context
        if agent.is_plain and not self._has_acted and _is_pleasantry(context.message.text):
            return results.RESULT_SMALL_TALK
        if self._is_templated:
            return _known_if(agent.catalog is None and self._is_grounded(task))
        # Only a plain agent is meant to answer from the model's own knowledge.
        needs_no_source = agent.is_plain or bool(context.options.attachments)
        return _known_if((needs_no_source or self._is_grounded(task)) and not self._admits())

    def _tells(self, answer: Answer) -> bool:
        if answer.question.HasField("comparison") and not answer.winner_ids:
            return False
        if answer.items and (answer.matches or not is_unanswered(answer)):
            return not self._admits()
        # A model also sees the item's description. The documents were searched too.
        is_told = bool(answer.items) and not (self._is_templated or has_denial(self._text))
        asked = [it.consult for it in self._request.moves if answer.question.text in it.consult.question]
        return is_told or (self._has_acted and not self._admits()) or any(map(self._is_grounded, asked))

    def _offers(self, offer: Move.Offer) -> bool:
        """A model may withdraw an offer, or put what it has found itself in its place."""
        if self._offered is None:
            return bool(offer.items)
        others = {item.id for move in self._request.moves for item in move.offer.items}
        return bool(self._offered - others.difference(item.id for item in offer.items))


def _known_if(is_known: bool) -> Result:
    return results.RESULT_ANSWERED if is_known else results.RESULT_NOT_KNOWN


def _of_remark(move: Move) -> Result:
    match kind := move.WhichOneof("kind"):
        case "chat":
            return _MISSED_TALK.get(move.chat.kind, results.RESULT_SMALL_TALK)
        case "acknowledge":
            return results.RESULT_NOTHING_FITS if move.acknowledge.unavailable else results.RESULT_NOTED
        case "request":
            return results.RESULT_NOT_UNDERSTOOD if move.request.refused_values else results.RESULT_ASKED_BACK
        case "unanswered":
            return results.RESULT_NOTHING_FITS if move.unanswered.unknown_names else results.RESULT_NOT_UNDERSTOOD
    raise NotImplementedError(f"No result is known for the move “{kind}”.")
