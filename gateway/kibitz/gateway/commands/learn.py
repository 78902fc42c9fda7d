"""`/learn` and `/unlearn`. A learned document is part of the agent's version, so every replica has it."""

import asyncio
from collections.abc import Sequence

from kibitz.contracts.v1.state_pb2 import Blob
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway.commands.command import ChatCommand, CommandAnswer, Invocation
from kibitz.gateway.commands.documents import given_documents
from kibitz.gateway.publisher import Publisher
from kibitz.shared.agents.agent import Agent, LearnedDocument
from kibitz.shared.agents.knowledge import pack_passages
from kibitz.shared.language.markdown import plain
from kibitz.shared.platform.errors import InvalidInputError, TooLargeError

MAX_DOCUMENTS = 200
MAX_PASSAGES = 50_000


async def _learn(invocation: Invocation) -> CommandAnswer:
    agent = await invocation.agent()
    added, warnings = [], []
    for name, (passages, own) in (await given_documents(invocation)).items():
        warnings += [f"- Warning: {plain(warning)}" for warning in own]
        blob = Blob(content=await asyncio.to_thread(pack_passages, passages))
        stored = await invocation.runtime.client(StateClient).put_blob(blob)
        added.append(LearnedDocument(name=name, passages_blob=stored.digest, passages=len(passages)))
    if not added:
        return CommandAnswer(_listing(agent))
    await Publisher(invocation.runtime).revise(agent, lambda old: _with_documents(old, added))
    known = {each.name for each in agent.learned}
    lines = [f"- {_line(each)}" + (", in place of the earlier one" if each.name in known else "") for each in added]
    return CommandAnswer(
        "\n".join([f"`{agent.name}` has learned this, and may quote it to anyone:", *lines, *warnings])
    )


def _with_documents(agent: Agent, added: Sequence[LearnedDocument]) -> Agent:
    documents = list({each.name: each for each in (*agent.learned, *added)}.values())
    if len(documents) > MAX_DOCUMENTS or sum(each.passages for each in documents) > MAX_PASSAGES:
        raise TooLargeError(
            f"An agent can learn {MAX_DOCUMENTS} documents, with {MAX_PASSAGES:,} passages in all. "
            "Make room with /unlearn, or name documents under `knowledge` in its manifest."
        )
    return agent.with_learned(documents)


async def _unlearn(invocation: Invocation) -> CommandAnswer:
    agent, typed = await invocation.agent(), invocation.arguments.strip("<>`")
    by_number = {str(number): each for number, each in enumerate(agent.learned, 1)}
    document = {each.name: each for each in agent.learned}.get(typed) or by_number.get(typed)
    if document is None:
        raise InvalidInputError("Write /unlearn with a name or a number that /learn lists.")
    await Publisher(invocation.runtime).revise(
        agent, lambda old: old.with_learned([each for each in old.learned if each.name != document.name])
    )
    return CommandAnswer(f"`{agent.name}` no longer knows {plain(document.name)}.")


async def _names(invocation: Invocation) -> list[str]:
    return [each.name for each in (await invocation.agent()).learned]


def _listing(agent: Agent) -> str:
    lines = [f"{number}. {_line(each)}" for number, each in enumerate(agent.learned, 1)]
    return "\n".join(lines) or f"`{agent.name}` has learned nothing yet. Give /learn a URL or a file."


def _line(document: LearnedDocument) -> str:
    return f"{plain(document.name)} ({document.passages:,} passage{'' if document.passages == 1 else 's'})"


LEARN = ChatCommand(
    "learn",
    "Teach the agent a document, or list those taught.",
    _learn,
    "[URL | FILE]",
    creator_only=True,
    takes_files=True,
)
UNLEARN = ChatCommand(
    "unlearn", "Take a taught document away.", _unlearn, "NAME | NUMBER", creator_only=True, choices=_names
)
