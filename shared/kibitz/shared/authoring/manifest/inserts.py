"""What a manifest offers for the placeholders in its prompt, which are filled for each reply."""

from collections.abc import Iterator
from pathlib import Path

from kibitz.shared.authoring.catalog.vocabulary.lookup import did_you_mean
from kibitz.shared.authoring.manifest.document import Document
from kibitz.shared.authoring.manifest.keys import Manifest
from kibitz.shared.authoring.manifest.sources import Sources
from kibitz.shared.formats.tables.text import decode

MAX_RESOURCE_BYTES = 2 * 2**20


def read_resource(manifest: Manifest, document: Document, sources: Sources) -> str:
    if not manifest.resource:
        return ""
    file = sources.read(manifest.resource, document.where(("resource",)), MAX_RESOURCE_BYTES)
    return decode(file.name, file.content).replace("\r\n", "\n")


def unmatched_inserts(manifest: Manifest, document: Document, folder: Path) -> Iterator[str]:
    """Warnings about a placeholder with nothing to fill it, and about an agent that may not be there."""
    fillings = {
        "resource": ("resource", manifest.resource),
        "random": ("list", manifest.list),
        "agents": ("agents", manifest.agents),
        "articles": ("knowledge", manifest.knowledge or manifest.embeddings),
    }
    for placeholder, (key, filling) in fillings.items():
        if f"{{{placeholder}}}" in manifest.prompt and not filling:
            yield f"{document.where(('prompt',))}: the prompt has {{{placeholder}}}, and no `{key}` fills it."
    neighbours = [entry.stem for entry in folder.iterdir()] if manifest.agents else []
    for name in manifest.agents:
        if name not in neighbours:
            yield (
                f"{document.where(('agents',))}: there is no agent “{name}” in this folder, so it must be served "
                f"from another.{did_you_mean(name, neighbours)}"
            )
