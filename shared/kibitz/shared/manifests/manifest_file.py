"""Reads one manifest into an agent."""

import re
from pathlib import Path

from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.bundle import Bundle
from kibitz.shared.agents.tags import TagKeys
from kibitz.shared.errors import InvalidInputError
from kibitz.shared.language import LANGUAGES
from kibitz.shared.manifests.catalog_section import load_catalog
from kibitz.shared.manifests.document import MAX_DOCUMENT_BYTES, Document, read_document
from kibitz.shared.manifests.manifest import Manifest
from kibitz.shared.manifests.sources import Sources
from kibitz.shared.manifests.validation import validate_manifest

_LANGUAGE_CODES = {spelling: code for code, (name, _) in LANGUAGES.items() for spelling in (code, name)}


def load_manifest(path: Path) -> Bundle:
    sources = Sources(path.parent)
    file = sources.read_path(path, MAX_DOCUMENT_BYTES)
    document = read_document(file.name, file.content)
    manifest, warnings = validate_manifest(document)
    agent = Agent(
        name=path.stem,
        title=manifest.title,
        description=manifest.description,
        language=_language(manifest, document, warnings),
        time_zone=manifest.time_zone,
        prompt=manifest.prompt,
        intro=manifest.intro,
        samples=manifest.samples,
        model=manifest.model,
        temperature=manifest.temperature,
        encoder=_encoder(manifest.encoder, document, sources),
        **{key: getattr(manifest, key) for key in TagKeys.model_fields},
    )
    if manifest.catalog is None:
        return Bundle(agent, warnings=warnings, files=sources.files)
    catalog = load_catalog(manifest.catalog, agent.language, document, sources)
    return Bundle(
        agent.model_copy(update={"catalog": catalog.spec}),
        catalog.items,
        catalog.reviews,
        warnings + catalog.warnings,
        sources.files,
        manifest.catalog.refresh_seconds if sources.has_urls else None,
    )


def language_code(name: str) -> str | None:
    """`es` for `es`, `es-MX` and `Spanish`."""
    return _LANGUAGE_CODES.get(re.split("[-_]", name.casefold())[0])


def _language(manifest: Manifest, document: Document, warnings: list[str]) -> str:
    if code := next(filter(None, map(language_code, manifest.language)), None):
        return code
    where, given = document.where(("language",)), ", ".join(manifest.language)
    cause = f"{where}: `language` is {' or '.join(LANGUAGES)}, not “{given}”."
    if manifest.catalog:
        raise InvalidInputError(cause)
    warnings.append(f"{cause} Fixed replies will be in English; the model follows the prompt.")
    return "en"


def _encoder(name: str | None, document: Document, sources: Sources) -> str | None:
    """A folder is made absolute, because services do not know where the manifest was."""
    if not name or "://" in name:
        return name or None
    if (folder := sources.find(name)) and folder.is_dir():
        return str(folder.resolve())
    if name.startswith((".", "/", "~")):
        raise InvalidInputError(f"{document.where(('encoder',))}: there is no encoder folder “{name}”.")
    return name
