"""Reads the documents that a manifest names under `knowledge` and `embeddings`."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from kibitz.shared.agents.bundle import Bundle, UnreadDocument
from kibitz.shared.agents.knowledge import Section
from kibitz.shared.authoring.hints import listing
from kibitz.shared.authoring.importers import slashgpt
from kibitz.shared.authoring.manifest.config_file import ConfigFile
from kibitz.shared.authoring.manifest.keys import Manifest
from kibitz.shared.authoring.manifest.sources import SourceFiles, is_url, shown_path
from kibitz.shared.formats.documents.document import MAX_BYTES, NoTextError
from kibitz.shared.formats.documents.read import SUFFIXES
from kibitz.shared.formats.documents.sections import read_sections
from kibitz.shared.formats.files import InputFile
from kibitz.shared.platform.errors import InvalidInputError

MAX_FILES = 20_000
MAX_PASSAGES = 200_000


def with_documents(bundle: Bundle, manifest: Manifest, config: ConfigFile, sources: SourceFiles) -> Bundle:
    """Beside a remote catalog, a URL that fails is only a warning, so that it keeps no price from going live."""
    references = list(manifest.knowledge.documents if manifest.knowledge else ())
    if manifest.embeddings and (store := slashgpt.store_folder(manifest.embeddings, config, sources, bundle.warnings)):
        references.append(store)
    passages: dict[Section, None] = {}
    where, unread = config.where(("knowledge",)), []
    for reference in references:
        found: Iterable[Section]
        if manifest.catalog and manifest.catalog.is_remote and is_url(reference):
            found, failure = _tolerated(reference, manifest, sources, bundle.warnings)
            unread += [failure] if failure else []
        else:
            found = _passages_at(reference, where, sources, bundle.warnings)
        for passage in found:
            passages[passage] = None
            if len(passages) > MAX_PASSAGES:
                raise InvalidInputError(f"{where}: the documents make more than {MAX_PASSAGES:,} passages.")
    bundle.warnings.extend(each.cause for each in unread)
    return replace(bundle, sections=list(passages), unread=unread)


def _tolerated(
    url: str, manifest: Manifest, sources: SourceFiles, warnings: list[str]
) -> tuple[list[Section], UnreadDocument | None]:
    # Slow to import, and most documents are files.
    from kibitz.shared.authoring.manifest.shop_source import read_shop_page
    from kibitz.shared.authoring.shops.client import MissingError
    from kibitz.shared.authoring.shops.pages import source_of

    shop = manifest.catalog.live_shop if manifest.catalog else None
    try:
        if shop and manifest.knowledge and url.startswith(f"{shop[1]}/"):
            sources.urls += 1
            return read_shop_page(url, shop[1], manifest.knowledge.refresh_seconds, sources.state), None
        return list(_passages_at(url, "", sources, warnings)), None
    except MissingError as error:
        return [], UnreadDocument("", f"{error} The page is left out.")
    except InvalidInputError as error:
        return [], UnreadDocument(source_of(url), f"{error} Any text that it gave before stays in use.")


def _passages_at(reference: str, where: str, sources: SourceFiles, warnings: list[str]) -> Iterator[Section]:
    folder = None if is_url(reference) else sources.find(reference)
    if folder is None or not folder.is_dir():
        file = sources.read(reference, where, MAX_BYTES)
        yield from _read(file, file.name if is_url(reference) else Path(file.name).name, warnings)
        return
    paths = list(_files_under(folder, sources))
    if others := [path.name for path in paths if path.suffix.lower() not in SUFFIXES]:
        warnings.append(f"{shown_path(folder)}: not a format that is read, and left out: {listing(others, 5)}.")
    if not paths:
        warnings.append(f"{shown_path(folder)}: the folder has no documents yet.")
    for path in paths:
        if path.suffix.lower() in SUFFIXES:
            file = sources.read_path(path, MAX_BYTES)
            try:
                yield from _read(file, path.relative_to(folder).as_posix(), warnings)
            except NoTextError as error:
                warnings.append(str(error))


def _read(file: InputFile, source: str, warnings: list[str]) -> list[Section]:
    passages, own = read_sections(file.name, file.content, source)
    warnings += own
    return passages


def _files_under(folder: Path, sources: SourceFiles) -> Iterator[Path]:
    """Without hidden files and Word's locks. Folders are watched too: a new file changes the one that it is in."""
    count = 0
    for parent, folders, names in os.walk(folder, onerror=_refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        sources.files.append(Path(parent).absolute())
        if (count := count + len(names) + 1) > MAX_FILES:
            raise InvalidInputError(f"{shown_path(folder)}: it holds more than {MAX_FILES:,} files.")
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~")))


def _refuse(error: OSError) -> None:
    raise InvalidInputError(f"{error.filename}: it cannot be read ({error.strerror}).") from error
