"""Whether a message is for the agent's documents, tools or SQL, and not for its recommender."""

import asyncio
import logging

from kibitz.contracts.v1.common_pb2 import AgentRef
from kibitz.contracts.v1.knowledge_pb2 import ConsultRequest
from kibitz.contracts.v1.knowledge_rpc import KnowledgeClient
from kibitz.intent.context import Context
from kibitz.intent.domain.classifier import Act
from kibitz.intent.local.reader import Reading
from kibitz.intent.tokens import Comparative, Reference
from kibitz.shared.agents.agent import Agent
from kibitz.shared.encoders.encoder import Encoder
from kibitz.shared.errors import KibitzError
from kibitz.shared.fields import label

_log = logging.getLogger(__name__)

_GOOD_FIT = 0.35
_STRONG_FIT = 0.55
_CHARACTERS_COMPARED = 500


def has_other_sources(agent: Agent) -> bool:
    return agent.knowledge is not None or agent.tools is not None


async def fit_to_documents(text: str, agent: AgentRef, knowledge: KnowledgeClient) -> float:
    try:
        found = await knowledge.consult(ConsultRequest(agent=agent, query=text[-_CHARACTERS_COMPARED:], limit=1))
    except KibitzError as error:
        _log.warning("The documents could not be consulted, so the catalog takes the message: %s", error)
        return 0
    return max((passage.score for passage in found.passages), default=0)


async def fit_to_tools(text: str, agent: Agent, encoder: Encoder) -> float:
    """Plugins and MCP servers describe their tools only when they run, so the model's word alone speaks for them."""
    tools = [f"{label(each.name)}. {each.description}" for each in agent.tools.functions] if agent.tools else []
    if not tools:
        return 0
    vectors = await asyncio.to_thread(encoder.encode, [text[-_CHARACTERS_COMPARED:], *tools])
    return float((vectors[1:] @ vectors[0]).max())


def is_for_table(reading: Reading, context: Context, *, model_says_so: bool) -> bool:
    """A question about the catalog as a whole, which the `database` tag can answer and the recommender cannot."""
    read = reading.understanding
    if any(question.item_ids for question in read.questions):
        return False
    if model_says_so:
        return bool(read.questions) or "?" in reading.text
    return bool(read.questions) and not (context.current or read.changes or read.wants_offer)


def is_off_catalog(reading: Reading, fit: float, *, model_says_so: bool) -> bool:
    """The more of the catalog a message has in it, the better it must fit elsewhere."""
    clauses, understanding = reading.clauses, reading.understanding
    steers_the_search = understanding.starts_over or any(
        clause.holds(Reference, Comparative) or clause.has("alternative", "waive") for clause in clauses
    )
    says_nothing_else = not any(token.is_free for clause in clauses for token in clause.tokens)
    asks_for_items = any(clause.act == Act.PREFER and clause.names_a_value for clause in clauses)
    if steers_the_search or says_nothing_else or asks_for_items:
        return False
    if any(clause.has_pronoun or clause.names_a_value for clause in clauses):
        return fit > (_GOOD_FIT if model_says_so else _STRONG_FIT)
    return model_says_so or fit > _GOOD_FIT
