"""Composes the whole reply of a catalog agent, move by move."""

from collections.abc import Iterable

from kibitz.contracts.v1.catalog_pb2 import Item
from kibitz.contracts.v1.common_pb2 import DialogueState
from kibitz.contracts.v1.response_pb2 import Move, ReplyRequest
from kibitz.response.composing.answers import tell
from kibitz.response.composing.comparisons import unmeasured
from kibitz.response.composing.offers import offer
from kibitz.response.composing.phrasebook import Phrasebook
from kibitz.response.composing.preferences import conflict, remind
from kibitz.response.composing.shortfalls import shortfall
from kibitz.response.composing.small_talk import small_talk
from kibitz.response.passages import Passage
from kibitz.shared import markdown
from kibitz.shared.agents.agent import CatalogSpec, Replies
from kibitz.shared.errors import InvalidInputError


def compose(request: ReplyRequest, catalog: CatalogSpec, say: Phrasebook) -> list[Passage]:
    return [
        passage
        for index, move in enumerate(request.moves, start=1)
        for passage in _passages(move, request, catalog, say, is_last=index == len(request.moves))
    ]


def _passages(move: Move, request: ReplyRequest, catalog: CatalogSpec, say: Phrasebook, is_last: bool) -> list[Passage]:
    replies = catalog.replies
    match move.WhichOneof("kind"):
        case "offer":
            return offer(move.offer.items, request.state, catalog, say)
        case "tell":
            return tell(move.tell.answers, say) or [Passage(replies.no_answer or say("no_item"))]
        case "chat":
            talk = small_talk(request.text, request.state, catalog, say, is_last=is_last)
            # The reply's one model call is kept for the items, if there is more to say.
            return [talk if len(request.moves) == 1 else Passage(talk.text)]
        case "acknowledge":
            return [Passage(_acknowledge(move.acknowledge, replies, say, is_last))]
        case "request":
            return [Passage(_request(move.request, request.state, replies, say))]
        case "shortfall":
            return [Passage(shortfall(move.shortfall, request.state, catalog, say))]
        case "remind":
            return [Passage(remind(move.remind.constraints, say))]
        case "conflict":
            return [Passage(conflict(move.conflict.constraints, say))]
        case "unmeasured":
            return [Passage(unmeasured(move.unmeasured.comparisons, say))]
    raise InvalidInputError("The reply has a move that this version of the response service does not know.")


def _acknowledge(move: Move.Acknowledge, replies: Replies, say: Phrasebook, is_last: bool) -> str:
    """The full responses close a reply ("anything else?"), so a few words do when more follows."""
    accepted, rejected = say.all_of(_names(move.accepted)), say.all_of(_names(move.rejected))
    sentences = []
    if rejected and is_last and not accepted:
        sentences.append(replies.rejected or say("rejected", names=rejected))
    elif rejected:
        sentences.append(say("rejected_briefly", names=say.any_of(_names(move.rejected))))
    if accepted and is_last:
        standard = "accepted" if len(move.accepted) == 1 else "accepted_several"
        sentences.append(replies.accepted or say(standard, names=accepted))
    elif accepted:
        sentences.append(say("accepted_briefly", names=accepted))
    if move.unavailable:
        sentences.append(say("out_of_stock", names=say.all_of(_names(move.unavailable))))
    return " ".join(sentences) or say("started_over")


def _request(move: Move.Request, state: DialogueState, replies: Replies, say: Phrasebook) -> str:
    if move.question:
        question = move.question
    elif move.keys:
        question = say("ask_keys", keys=say.any_of(map(markdown.plain, move.keys)))
    elif state.constraints or state.wishes:
        question = replies.more_preferences or say("ask_more")
    else:
        question = say("ask_anything")
    refused = say.any_of(map(markdown.italic, move.refused_values))
    return f"{say('refused', values=refused)} {question}" if refused else question


def _names(items: Iterable[Item]) -> list[str]:
    return list(dict.fromkeys(markdown.bold(item.name) for item in items))
