"""Which of a conversation's files a model is shown, and which model replies once there is an image."""

from kibitz.contracts.stored.v1.message_pb2 import File
from kibitz.contracts.v1.turn_pb2 import TurnContext
from kibitz.shared.agents.agent import Agent

# A server refuses the whole request over any other kind, and would again at every later question.
_SHOWN_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")


def is_image(file: File) -> bool:
    return file.media_type.startswith("image/")


def can_be_shown(file: File) -> bool:
    return file.media_type in _SHOWN_TYPES


def with_vision_model(agent: Agent, context: TurnContext) -> Agent:
    """Once a conversation has an image, the model of the role `vision` replies, if there is one."""
    vision = agent.model_roles.get("vision")
    if vision is None or not any(map(can_be_shown, context.uploads)):
        return agent
    return agent.model_copy(update={"model_roles": agent.model_roles | {"reply": vision, "code": vision}})
