"""Understands a message locally and, where there is a model, with its help."""

import asyncio
from collections.abc import Sequence

from kibitz.contracts.v1.common_pb2 import Usage, Utterance
from kibitz.contracts.v1.intent_pb2 import Understanding
from kibitz.intent.context import Context
from kibitz.intent.domain.domain import Domain
from kibitz.intent.local.reader import read
from kibitz.intent.model.answer import MessageReading, Rewriting
from kibitz.intent.model.grounding import enriching_questions, ground
from kibitz.intent.model.prompt import prompt, rewriting_prompt
from kibitz.intent.off_catalog import has_other_sources, is_for_table, is_off_catalog
from kibitz.shared.agents.agent import Agent
from kibitz.shared.errors import ModelError, ModelUnavailableError
from kibitz.shared.model.client import ModelClient
from kibitz.shared.model.json_output import Shape
from kibitz.shared.model.messages import Message

_LONGEST_REWRITING = 2000


async def understand(
    text: str, context: Context, domain: Domain, agent: Agent, model: ModelClient | None, fit_elsewhere: float = 0
) -> Understanding:
    """`fit_elsewhere` is how well the message fits the agent's documents or tools, from 0 to 1."""
    reading = await asyncio.to_thread(read, text, context, domain)
    has_table = model is not None and agent.tags.database is not None
    elsewhere = {"has_other_sources": has_other_sources(agent), "has_table": has_table}
    messages = prompt(reading.text, context, domain, **elsewhere) if model else []
    answer, outcome = await _ask(model, messages, MessageReading, agent) if model else (None, Understanding())
    model_says_so = answer is not None and answer.intents == ["other"]
    if (has_other_sources(agent) and is_off_catalog(reading, fit_elsewhere, model_says_so=model_says_so)) or (
        has_table and not outcome.model_unavailable and is_for_table(reading, context, model_says_so=model_says_so)
    ):
        outcome.MergeFrom(_rewritten(answer) if answer else Understanding())
        outcome.off_catalog = True
    elif answer:
        outcome.MergeFrom(await asyncio.to_thread(ground, answer, reading, context, domain))
    else:
        outcome.MergeFrom(reading.understanding)
    return outcome


async def rewrite(text: str, history: Sequence[Utterance], agent: Agent, model: ModelClient) -> Understanding:
    """For an agent with no catalog: only the stand-alone message and the enriching questions."""
    answer, outcome = await _ask(model, rewriting_prompt(text, history), Rewriting, agent)
    outcome.MergeFrom(_rewritten(answer) if answer else Understanding())
    return outcome


def _rewritten(answer: MessageReading | Rewriting) -> Understanding:
    return Understanding(
        standalone=answer.standalone[:_LONGEST_REWRITING], enriching_questions=enriching_questions(answer.enriching)
    )


async def _ask(
    model: ModelClient, messages: Sequence[Message], shape: type[Shape], agent: Agent
) -> tuple[Shape | None, Understanding]:
    """The answer, if it is of use, and what the call cost or how it failed."""
    usage = Usage()
    try:
        answer = await model.structured(messages, shape, agent=agent, usage=usage, role="understand")
    except ModelError as error:
        is_down = isinstance(error, ModelUnavailableError)
        return None, Understanding(usage=usage, notices=[str(error)], model_unavailable=is_down)
    return answer, Understanding(usage=usage)
