"""The moves that need no catalog: documents, tasks, a hand-off and small talk."""

from collections.abc import Sequence

from kibitz.contracts.v1.response_pb2 import Move, ReplyRequest
from kibitz.response.templates.phrasebook import Phrasebook
from kibitz.shared.agents.agent import Agent, CatalogSpec
from kibitz.shared.language import markdown

_LONGEST_QUOTED_PASSAGE = 900
_SMALL_TALK = ("farewell", "thanks", "abilities", "greeting", "noted", "not_understood")


def paragraphs(move: Move, request: ReplyRequest, agent: Agent, say: Phrasebook) -> list[str]:
    """Empty for any other move."""
    match move.WhichOneof("kind"):
        case "consult":
            return _quoted(move.consult.passage_numbers, request, say) or _not_in_documents(move, request, agent, say)
        case "task":
            quoted = _quoted(move.task.passage_numbers, request, say)
            if agent.catalog is None:
                return quoted or _not_in_documents(move, request, agent, say)
            return [*quoted, f"{say('tried' if move.task.was_tried else 'cannot_act')} {contact(agent, say)}"]
        case "handoff":
            return [f"{say('handoff')} {contact(agent, say)}"]
        case "clarify":
            return [markdown.plain(move.clarify.question, 500) or say("clarify")]
        case "unanswered":
            parts = say.all_of(map(markdown.italic, dict.fromkeys(move.unanswered.parts)))
            return [say("no_such_item" if move.unanswered.unknown_names else "unanswered", parts=parts)]
        case "chat":
            return [_small_talk(move.chat.kind, request, agent, say)]
    return []


def quoted_numbers(moves: Sequence[Move]) -> set[int]:
    """The numbers of the passages that the templates quote."""
    return {number for move in moves for number in (*move.consult.passage_numbers[:1], *move.task.passage_numbers[:1])}


def contact(agent: Agent, say: Phrasebook) -> str:
    return say("contact", contact=markdown.one_line(agent.contact)) if agent.contact else say("no_contact")


def _quoted(numbers: Sequence[int], request: ReplyRequest, say: Phrasebook) -> list[str]:
    """Quotes the best passage."""
    if not (best := next((passage for passage in request.passages if passage.number in numbers[:1]), None)):
        return []
    text = markdown.plain(best.text, _LONGEST_QUOTED_PASSAGE)
    return [say("passage", quote=f"{markdown.OPEN_QUOTE}{text}{markdown.CLOSE_QUOTE}", number=best.number)]


def _not_in_documents(move: Move, request: ReplyRequest, agent: Agent, say: Phrasebook) -> list[str]:
    if agent.catalog is None:
        has_documents = agent.knowledge or move.HasField("consult")
        opening = say("no_passage" if has_documents else "cannot_answer")
        return [f"{opening} {contact(agent, say)}" if agent.contact else opening]
    about = say("not_known_about", question=markdown.italic(move.consult.question)) if len(request.moves) > 1 else ""
    return [f"{about or say('not_known_here')} {contact(agent, say)}"]


def _small_talk(kind: str, request: ReplyRequest, agent: Agent, say: Phrasebook) -> str:
    kind, catalog = kind if kind in _SMALL_TALK else "small_talk", agent.catalog
    if catalog is None:
        opening = [] if kind in ("abilities", "not_understood") else [say(kind)]
        return " ".join([*opening, *([] if kind == "farewell" else [say("steer_documents")])])
    if kind == "not_understood" and catalog.replies.not_understood:
        return catalog.replies.not_understood
    domain = markdown.plain(catalog.domain) if catalog.domain != CatalogSpec().domain else say("any_domain")
    steers = [] if kind == "farewell" else [say("steer_on" if request.state.recommended else "steer_first")]
    return " ".join([say(kind, domain=domain), *steers])
