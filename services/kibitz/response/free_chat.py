"""The reply of an agent with no catalog: the model's own words, as they come."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from kibitz.contracts.v1.common_pb2 import ROLE_ASSISTANT, Usage
from kibitz.contracts.v1.response_pb2 import ReplyPiece, ReplyRequest
from kibitz.shared.agents.agent import Agent
from kibitz.shared.errors import ModelError
from kibitz.shared.model.client import ModelClient
from kibitz.shared.model.messages import Finished, Message, Text

_OUT_OF_TOKENS = "The model reached its length limit, so the reply may be incomplete."


async def chat(request: ReplyRequest, agent: Agent, model: ModelClient) -> AsyncGenerator[ReplyPiece, None]:
    messages = [
        *([Message("system", agent.prompt)] if agent.prompt else []),
        *(Message("assistant" if each.role == ROLE_ASSISTANT else "user", each.text) for each in request.history),
        Message("user", request.text),
    ]
    usage = Usage()
    try:
        async with aclosing(model.stream(messages, agent=agent, usage=usage)) as events:
            async for event in events:
                if isinstance(event, Text):
                    yield ReplyPiece(text=event.text)
                elif isinstance(event, Finished):
                    yield ReplyPiece(usage=usage, notices=[_OUT_OF_TOKENS] if event.reason == "length" else [])
    except ModelError:
        yield ReplyPiece(usage=usage)
        raise
