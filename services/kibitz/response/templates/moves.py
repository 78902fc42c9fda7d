"""Picks the template for each move, and joins the paragraphs."""

from collections.abc import Iterable, Sequence

from kibitz.contracts.stored.v1.catalog_pb2 import Item
from kibitz.contracts.stored.v1.dialogue_state_pb2 import DialogueState
from kibitz.contracts.v1.response_pb2 import Move, ReplyRequest
from kibitz.response.templates import basket, general
from kibitz.response.templates.answers import tell
from kibitz.response.templates.comparisons import side_by_side, unmeasured
from kibitz.response.templates.offers import conflict, offer, remind
from kibitz.response.templates.phrasebook import PARAGRAPH_BREAK, Phrasebook
from kibitz.response.templates.shortfalls import no_match
from kibitz.response.templates.surveys import survey
from kibitz.shared.agents.agent import Agent, CatalogSpec, FixedReplies
from kibitz.shared.agents.turns.items import is_known
from kibitz.shared.language import markdown
from kibitz.shared.quantities import currency_name


def render_moves(moves: Sequence[Move], request: ReplyRequest, agent: Agent, say: Phrasebook) -> str:
    """`moves` are the request's, or those of them that a model left unsaid."""
    paragraphs = [
        paragraph
        for number, move in enumerate(moves, 1)
        for paragraph in general.paragraphs(move, request, agent, say)
        or basket.paragraphs(move, agent, say, is_last=number == len(moves))
        or _about_catalog(move, request, agent.catalog or CatalogSpec(), say, is_last=number == len(moves))
    ]
    # Two offers may open alike, and two questions may find one passage.
    return PARAGRAPH_BREAK.join(dict.fromkeys(paragraphs))


def has_fixed_words(move: Move, agent: Agent) -> bool:
    """Whether the move needs no model: the owner or the reader wrote its text, or the text must be exact."""
    replies = agent.catalog.replies if agent.catalog else FixedReplies()
    match move.WhichOneof("kind"):
        case "acknowledge":
            done = move.acknowledge
            return bool(replies.accepted if done.accepted else done.rejected and replies.rejected)
        case "request":
            asked = move.request
            return bool(asked.question or asked.currency or (replies.more_preferences and not asked.keys))
        case "chat":
            return bool(replies.not_understood) and move.chat.kind == "not_understood"
        case "handoff":
            return True
        case "no_match":
            return bool(replies.no_match)
        case "tell":
            return bool(replies.no_answer) and not any(answer.items for answer in move.tell.answers)
    return move.WhichOneof("kind") in basket.BASKET_MOVES or (move.HasField("clarify") and agent.catalog is not None)


def _about_catalog(
    move: Move, request: ReplyRequest, catalog: CatalogSpec, say: Phrasebook, is_last: bool
) -> list[str]:
    match move.WhichOneof("kind"):
        case "offer":
            is_alone = sum(each.WhichOneof("kind") in ("offer", "no_match") for each in request.moves) < 2
            return offer(move.offer, catalog, say, is_alone=is_alone, is_last=is_last)
        case "tell":
            return _tell(move.tell, request, catalog, say)
        case "compare":
            return side_by_side(move.compare.items, say)
        case "survey":
            return survey(move.survey, request.state, say)
        case "acknowledge":
            return [_acknowledge(move.acknowledge, catalog.replies, say, is_last)]
    return [_about_request(move, request, catalog, say)]


def _about_request(move: Move, request: ReplyRequest, catalog: CatalogSpec, say: Phrasebook) -> str:
    match move.WhichOneof("kind"):
        case "request":
            return _request(move.request, request.state, catalog.replies, say)
        case "no_match":
            return no_match(move.no_match.shortfall, move.no_match.request, catalog, say)
        case "remind":
            return remind(move.remind.constraints, say)
        case "conflict":
            return conflict(move.conflict.constraints, say)
        case "unmeasured":
            return unmeasured(move.unmeasured.comparisons, say)
    raise NotImplementedError(f"No template writes the move “{move.WhichOneof('kind')}”.")


def _tell(move: Move.Tell, request: ReplyRequest, catalog: CatalogSpec, say: Phrasebook) -> list[str]:
    """Skips a question that the items cannot answer if a document answers it."""
    consulted = " ".join(each.consult.question for each in request.moves if each.consult.answer_numbers)
    answers = [
        it for it in move.answers if any(map(is_known, it.items)) or not (consulted and it.question.text in consulted)
    ]
    about_nothing = [catalog.replies.no_answer or say("no_item")] if any(not each.items for each in answers) else []
    return [*tell(answers, catalog, say), *about_nothing]


def _acknowledge(move: Move.Acknowledge, replies: FixedReplies, say: Phrasebook, is_last: bool) -> str:
    """The full responses close a reply ("anything else?"), so a few words do when more follows."""
    accepted, rejected = say.all_of(_names(move.accepted)), say.all_of(_names(move.rejected))
    sentences = []
    if rejected and is_last and not accepted:
        sentences.append(replies.rejected or say("rejected", names=rejected))
    elif rejected and not move.is_change:
        sentences.append(say("rejected_briefly", names=say.any_of(_names(move.rejected))))
    if move.is_change:
        sentences += [say("changed", names=accepted, others=rejected), *([replies.accepted] if is_last else [])]
    elif accepted and is_last:
        standard = "accepted" if len(move.accepted) == 1 else "accepted_several"
        sentences.append(replies.accepted or say(standard, names=accepted))
    elif accepted:
        sentences.append(say("accepted_briefly", names=accepted))
    if move.unavailable:
        sentences.append(say("out_of_stock", names=say.all_of(_names(move.unavailable))))
    return " ".join(filter(None, sentences)) or say("started_over")


def _request(move: Move.Request, state: DialogueState, replies: FixedReplies, say: Phrasebook) -> str:
    if move.currency:
        return say("other_currency", currency=currency_name(move.currency, say.language))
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
