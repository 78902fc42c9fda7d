"""Understands a message locally and, where there is a model, with its help."""

import asyncio

from kibitz.contracts.v1.common_pb2 import Usage
from kibitz.contracts.v1.intent_pb2 import Understanding
from kibitz.intent.context import Context
from kibitz.intent.domain.domain import Domain
from kibitz.intent.local.reader import read
from kibitz.intent.model.answer import MessageReading
from kibitz.intent.model.grounding import ground
from kibitz.intent.model.prompt import prompt
from kibitz.shared.agents.agent import Agent
from kibitz.shared.errors import ModelError, ModelUnavailableError
from kibitz.shared.model.client import ModelClient


async def understand(
    text: str, context: Context, domain: Domain, agent: Agent, model: ModelClient | None
) -> Understanding:
    reading = await asyncio.to_thread(read, text, context, domain)
    if model is None:
        return reading.understanding
    usage = Usage()
    try:
        answer = await model.structured(prompt(reading.text, context, domain), MessageReading, agent=agent, usage=usage)
    except ModelError as error:
        understanding = reading.understanding
        understanding.notices.append(str(error))
        understanding.model_unavailable = isinstance(error, ModelUnavailableError)
    else:
        understanding = await asyncio.to_thread(ground, answer, reading, context, domain)
    understanding.usage.CopyFrom(usage)
    return understanding
