"""Reads and checks the values for the prompt's placeholders, such as `{resource}`."""

from collections.abc import Iterator
from pathlib import Path

from kibitz.shared.authoring.hints import did_you_mean
from kibitz.shared.authoring.manifest.config_file import ConfigFile
from kibitz.shared.authoring.manifest.keys import Manifest
from kibitz.shared.authoring.manifest.sources import SourceFiles
from kibitz.shared.formats.files import decode

MAX_RESOURCE_BYTES = 2 * 2**20


def read_resource(manifest: Manifest, config: ConfigFile, sources: SourceFiles) -> str:
    if not manifest.resource:
        return ""
    file = sources.read(manifest.resource, config.where(("resource",)), MAX_RESOURCE_BYTES)
    return decode(file.name, file.content).replace("\r\n", "\n")


def unfilled_placeholders(manifest: Manifest, config: ConfigFile, folder: Path) -> Iterator[str]:
    """Warnings about a placeholder with nothing to fill it, and about an agent that may not be there."""
    fillings = {
        "resource": ("resource", manifest.resource),
        "random": ("list", manifest.list),
        "agents": ("agents", manifest.agents),
        "articles": ("knowledge", manifest.knowledge or manifest.embeddings),
    }
    for placeholder, (key, filling) in fillings.items():
        if f"{{{placeholder}}}" in manifest.prompt and not filling:
            yield f"{config.where(('prompt',))}: the prompt has {{{placeholder}}}, and no `{key}` fills it."
    neighbours = [entry.stem for entry in folder.iterdir()] if manifest.agents else []
    for name in manifest.agents:
        if name not in neighbours:
            yield (
                f"{config.where(('agents',))}: there is no agent “{name}” in this folder, so it must be served "
                f"from another.{did_you_mean(name, neighbours)}"
            )
