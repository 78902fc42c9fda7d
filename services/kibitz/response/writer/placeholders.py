"""Fills the placeholders of an owner's prompt. Other braces are the owner's own text."""

import asyncio
import itertools
import json
import random
import re
from collections.abc import Mapping

from kibitz.contracts.v1.turn_pb2 import TurnContext
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.directory import AgentDirectory
from kibitz.shared.language import markdown
from kibitz.shared.models.chat.messages import Message
from kibitz.shared.platform.errors import NotFoundError

_PLACEHOLDER = re.compile(r"\{(now|resource|articles|agents|memory|random)\}")
_MARK = re.compile("\0(memory|articles)\0")


def fill(agent: Agent, context: TurnContext, values: Mapping[str, str]) -> str:
    """In one pass, so that what is filled in is never read for placeholders. Two are only marked, for `split`."""
    known = {"resource": agent.resource, "memory": "\0memory\0", "articles": "\0articles\0", **values}
    # Seeded by the conversation, so that the prompt stays the same throughout it.
    choices = random.Random(context.conversation_id).sample(agent.random_choices, len(agent.random_choices))
    draws = itertools.cycle(choices or [""])
    return _PLACEHOLDER.sub(lambda match: next(draws) if match[1] == "random" else known[match[1]], agent.prompt)


def split(system: str, context: TurnContext, articles: str) -> list[Message]:
    """Notes and passages are not the owner's words and can be of any size, so they become parts that may be cut."""
    inserts = {"memory": json.dumps(dict(sorted(context.notes.items())), ensure_ascii=False), "articles": articles}
    parts = enumerate(_MARK.split(system))
    return [Message("insert", inserts[part]) if at % 2 else Message("system", part) for at, part in parts]


async def describe_agents(agent: Agent, directory: AgentDirectory) -> str:
    """Leaves out agents that are not in service, so that nobody is handed to one."""

    async def line(name: str) -> str:
        try:
            other = await directory.get(await directory.current(name))
        except NotFoundError:
            return ""
        return f"{name}: {markdown.one_line(other.description or other.title)}"

    names = agent.agents if "{agents}" in agent.prompt else ()
    return "\n".join(filter(None, await asyncio.gather(*map(line, names))))
