"""Finds and loads the agents at a PATH."""

from pathlib import Path

from kibitz.shared.agents.bundle import Bundle
from kibitz.shared.manifests.domain_folder import load_domain_folder


def find_agents(path: Path) -> list[Path]:
    return [path]


def load_agent(path: Path) -> Bundle:
    return load_domain_folder(path)
