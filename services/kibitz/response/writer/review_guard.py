"""Keeps reviews from a model that has tools, since anyone can write a review and inject a prompt with it."""

from copy import deepcopy

from kibitz.contracts.stored.v1.message_pb2 import ROLE_ASSISTANT
from kibitz.contracts.v1.response_pb2 import Move, ReplyRequest
from kibitz.response.checker.quotes import without_quotes
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.turns.items import drop_reviews, items_in, reviews


def can_act(request: ReplyRequest, agent: Agent) -> bool:
    return request.with_tools and bool(
        agent.tools is not None or agent.enabled_tags or request.context.options.allowed_values
    )


def is_answered_by_reviews(move: Move) -> bool:
    return move.HasField("tell") and any(map(reviews, items_in(move)))


def without_reviews(request: ReplyRequest) -> ReplyRequest:
    """A copy with no reviews, and no quotes in earlier replies. Templates give any answer that needs a review."""
    shown = deepcopy(request)
    for move in shown.moves:
        if is_answered_by_reviews(move):
            move.tell.is_told_later = True
        for item in items_in(move):
            drop_reviews(item)
    for each in shown.history:
        if each.role == ROLE_ASSISTANT:
            each.text = without_quotes(each.text)
    return shown
