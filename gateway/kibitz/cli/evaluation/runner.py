"""Holds each conversation with the agent, and prints how it went."""

import textwrap
import uuid
from collections.abc import AsyncIterator, Mapping, Sequence
from functools import partial

import typer

from kibitz.cli.embedded import serving
from kibitz.cli.evaluation.comparison import differences
from kibitz.cli.evaluation.conversations import Conversation
from kibitz.cli.sources import AgentSource
from kibitz.contracts.v1.agent_pb2 import AgentRef, Progress
from kibitz.gateway.turns.client import TurnClient
from kibitz.gateway.turns.result import turn_result
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.turns.submission import private_message
from kibitz.shared.language.text import language
from kibitz.shared.platform.errors import KibitzError
from kibitz.shared.platform.settings import Settings


async def run_conversations(settings: Settings, source: AgentSource, conversations: Sequence[Conversation]) -> int:
    """How many passed."""
    # Publishing activates an agent, so a draft under test must stay away from the database that serves people.
    apart = settings.model_copy(update={"data_dir": settings.data_dir / "eval", "database_url": None, "nats_url": None})
    item_names = {item.id: item.name for item in source.bundle.items}
    announced: set[str] = set()

    def announce(agent: AgentRef, progress: Progress) -> None:
        if progress.task not in announced:
            announced.add(progress.task)
            typer.echo(f"{agent.name}: {progress.task}", err=True)

    passed = 0
    async with serving(apart, [source], announce, partial(AgentSource.publish, force=True, take_over=True)) as runtime:
        for conversation in conversations:
            faults = [
                fault async for fault in _faults(TurnClient(runtime), source.bundle.agent, item_names, conversation)
            ]
            verdict = typer.style("FAIL", fg="red") if faults else typer.style("ok  ", fg="green")
            typer.echo(f"{verdict} {conversation.name}")
            for fault in faults:
                typer.echo(textwrap.indent(fault, "     "))
            passed += not faults
    return passed


async def _faults(
    turns: TurnClient, agent: Agent, item_names: Mapping[str, str], conversation: Conversation
) -> AsyncIterator[str]:
    """A report on each turn that differs."""
    stranger = f"eval:{uuid.uuid4().hex}"
    for step in conversation.steps:
        heading = f"{step.where}\n  > {step.expected.say}"
        try:
            result = turn_result(await turns.take(private_message(agent.name, stranger, "eval", step.expected.say)))
        except KibitzError as error:
            yield f"{heading}\n  the turn failed: {error}"
            return
        # A turn may pass on local understanding while the model is down, and only its notice tells.
        for notice in result.notices:
            typer.echo(f"warning: {step.where}: {notice}", err=True)
        if found := list(differences(step.expected, result, item_names, language(agent.language))):
            reply = "\n".join(f"< {line}" for line in result.text.splitlines() if line)
            yield heading + "\n" + textwrap.indent("\n".join([reply, *found]), "  ")
