"""Notices that a reply lacked a model or could not see an image: one for the person, and the fix for the owner."""

from kibitz.contracts.v1.response_pb2 import ReplyPiece, ReplyRequest
from kibitz.response.templates.phrasebook import Phrasebook
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.turns.images import can_be_shown, is_image
from kibitz.shared.models.chat.client import ModelClient

_BLIND = "The model did not take an image. If it cannot see, give the role `vision` to one that can."
_NO_MODEL = (
    "No model is connected, and this message needs one. Set OPENAI_API_KEY to use OpenAI, or OPENAI_BASE_URL and "
    "KIBITZ_MODEL to use a compatible server such as Ollama, in the environment or in .env. Then restart Kibitz."
)


def capability_notices(
    request: ReplyRequest, agent: Agent, model: ModelClient, say: Phrasebook, *, is_templated: bool
) -> ReplyPiece:
    piece = ReplyPiece()
    images = list(filter(is_image, request.context.options.attachments))
    is_unanswered = any(move.HasField("task") and not move.task.passage_numbers for move in request.moves)
    if is_templated and (images or (is_unanswered and not agent.catalog)) and not model.available(agent):
        piece.notices.append(_NO_MODEL)
    if is_templated:
        piece.personal_notices.extend(say("picture_unseen", name=file.name) for file in images)
    elif "code" not in agent.enabled_tags:  # Code can still open an image that the model is not shown.
        piece.personal_notices.extend(say("picture_format", name=it.name) for it in images if not can_be_shown(it))
    return piece


def unseen_images(request: ReplyRequest, agent: Agent, say: Phrasebook) -> ReplyPiece:
    """For a reply whose model refused the images."""
    images = list(filter(can_be_shown, request.context.options.attachments))
    if not images or "code" in agent.enabled_tags:
        return ReplyPiece()
    return ReplyPiece(notices=[_BLIND], personal_notices=[say("picture_unseen", name=file.name) for file in images])
