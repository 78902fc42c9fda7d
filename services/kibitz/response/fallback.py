"""What is said when no model speaks."""

from collections.abc import Sequence

from kibitz.contracts.v1.response_pb2 import ReplyPiece, ReplyRequest
from kibitz.contracts.v1.turn_pb2 import Citation
from kibitz.response.composing.moves import compose
from kibitz.response.composing.phrasebook import phrasebook
from kibitz.response.open_reply.sources import quoted
from kibitz.response.passages import PARAGRAPH_BREAK
from kibitz.shared.agents.agent import Agent


def without_model(request: ReplyRequest, agent: Agent, sources: Sequence[Citation]) -> ReplyPiece:
    say = phrasebook(agent.language)
    if sources:
        return quoted(sources[0], say)
    if agent.catalog:
        paragraphs = [passage.text for passage in compose(request, agent.catalog, say)]
    else:
        paragraphs = [say("no_passage"), say("no_model")] if agent.knowledge else [say("no_model")]
    return ReplyPiece(text=PARAGRAPH_BREAK.join(paragraphs))
