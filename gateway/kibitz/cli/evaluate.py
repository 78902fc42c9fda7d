"""`kibitz eval`."""

from pathlib import Path
from typing import Annotated

import typer


def evaluate(
    agent: Annotated[Path, typer.Argument(metavar="PATH", help="The agent: a manifest, or a folder that has one.")],
    files: Annotated[
        list[Path], typer.Argument(metavar="CONVERSATIONS.yaml...", help="Messages, and what each should lead to.")
    ],
) -> None:
    """Hold test conversations with an agent, and print what differs. Exits with 1 if anything does."""
    import asyncio

    from kibitz.cli.environment import log_to_file, read_settings
    from kibitz.cli.evaluation.conversations import read_conversations
    from kibitz.cli.evaluation.runner import run_conversations
    from kibitz.cli.sources import AgentSource

    source = AgentSource(agent)
    for warning in source.bundle.warnings:
        typer.echo(f"warning: {warning}", err=True)
    conversations = [conversation for file in files for conversation in read_conversations(file, source.bundle)]
    settings = read_settings()
    log_to_file(settings)
    passed = asyncio.run(run_conversations(settings, source, conversations))
    model = "with a model" if settings.has_model else "with no model"
    typer.echo(f"{passed} of {len(conversations)} conversations passed, {model}.")
    if passed < len(conversations):
        raise typer.Exit(1)
