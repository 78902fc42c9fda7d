"""`kibitz check`: loads each agent, and reports its errors and warnings."""

import asyncio
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import typer

from kibitz.cli.environment import read_settings
from kibitz.cli.prompt_size import prompt_problem
from kibitz.shared.agents.agent import Agent
from kibitz.shared.authoring.load import find_agents, load_agent
from kibitz.shared.authoring.summary import summarise
from kibitz.shared.models.chat.choice import has_model
from kibitz.shared.platform.errors import KibitzError
from kibitz.shared.plugins.variables import read_variable


def check_agents(paths: Sequence[Path]) -> None:
    agents: dict[Path, Path] = {}
    errors = 0
    for path in paths:
        try:
            agents |= {found.resolve(): found for found in find_agents(path)}
        except KibitzError as error:
            _report("error", str(error), indent="")
            errors += 1
    named: dict[str, Path] = {}
    loaded = sum(_check_agent(path, named) for path in agents.values())
    errors += len(agents) - loaded
    typer.echo(f"Agents that load: {loaded}. Errors: {errors}.")
    if errors:
        raise typer.Exit(1)


def _check_agent(path: Path, named: dict[str, Path]) -> bool:
    typer.secho(str(path), bold=True)
    try:
        bundle = load_agent(path)
    except KibitzError as error:
        _report("error", str(error))
        return False
    for line in summarise(bundle):
        typer.echo(f"  {line}")
    if problem := asyncio.run(prompt_problem(bundle.agent, read_settings())):
        _report(*problem)
        if problem.level == "error":
            return False
    for warning in (*bundle.warnings, *_missing_settings(bundle.agent)):
        _report("warning", warning)
    if (first := named.setdefault(bundle.agent.name, path)) != path:
        _report("warning", f"{first} has the same name, so the two cannot be served together.")
    return True


def _missing_settings(agent: Agent) -> Iterator[str]:
    if not has_model(agent, read_settings()):
        effect = "replies only quote the agent's data" if agent.catalog or agent.knowledge else "it cannot reply"
        yield f"no model is connected, so {effect}. Set OPENAI_API_KEY or OPENAI_BASE_URL."
    for name, named in agent.models.items():
        if named.api_key_variable and not os.environ.get(named.api_key_variable):
            yield f"{named.api_key_variable} is not set, so the model “{name}” cannot be used."
    for variable in agent.tools.variables if agent.tools else ():
        if not read_variable(variable):
            yield f"{variable} is not set, so the tools that need it will fail."
    geocoder = agent.catalog.geocoder if agent.catalog else None
    if geocoder and geocoder.provider == "google" and not os.environ.get(geocoder.api_key_variable):
        yield f"{geocoder.api_key_variable} is not set, so the geocoder cannot look places up."


def _report(level: str, message: str, indent: str = "  ") -> None:
    label = typer.style(f"{level}:", fg="red" if level == "error" else "yellow")
    typer.echo(f"{indent}{label} " + message.replace("\n", f"\n{indent}  "))
