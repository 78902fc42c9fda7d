"""`kibitz init`: writes a manifest from a catalog's columns."""

import os
import shlex
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

import typer

from kibitz.shared.agents.agent import Layout
from kibitz.shared.authoring.catalog.columns import read_catalog_table
from kibitz.shared.authoring.load import load_agent
from kibitz.shared.authoring.manifest.manifest_file import language_code
from kibitz.shared.authoring.manifest.scaffold import detect_language, scaffold_manifest
from kibitz.shared.authoring.manifest.sources import SourceFiles, download, is_url
from kibitz.shared.authoring.summary import summarise
from kibitz.shared.formats.tables.table import Table
from kibitz.shared.language.loader import LANGUAGES
from kibitz.shared.platform.errors import InvalidInputError


def write_manifest(items: str, reviews: str | None, output: Path | None, language: str | None, *, force: bool) -> None:
    stem = (PurePosixPath(urlsplit(items).path) if is_url(items) else Path(items)).stem or "catalog"
    output = output or Path(f"{stem}.yaml")
    if output.is_dir():
        output /= f"{stem}.yaml"
    if output.suffix.lower() not in (".yaml", ".yml"):
        raise InvalidInputError(f"{output}: the manifest's name must end in .yaml.")
    if language and not language_code(language):
        raise InvalidInputError(f"--language is {' or '.join(LANGUAGES)}, not “{language}”.")

    items_source = _source(items, output)
    reviews_source = _source(reviews, output) if reviews else None
    code = language_code(language or "") or detect_language(
        items_source[1], reviews_source[1] if reviews_source else None
    )
    title = output.stem.replace("_", " ").replace("-", " ").capitalize()
    manifest = scaffold_manifest(title, code, items_source, reviews_source)
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        with output.open("w" if force else "x", encoding="utf-8") as file:
            file.write(manifest)
    except FileExistsError as error:
        raise InvalidInputError(
            f"{error.filename} exists. Use --force to overwrite it, or another --output."
        ) from error
    except OSError as error:
        raise InvalidInputError(f"{output}: it cannot be written ({error.strerror}).") from error

    bundle = load_agent(output)
    typer.echo(f"Wrote {output}")
    for line in (*summarise(bundle), *(f"warning: {warning}" for warning in bundle.warnings)):
        typer.echo(f"  {line}")
    typer.echo(f"\nNext: kibitz chat {shlex.quote(str(output))}")


def _source(reference: str, output: Path) -> tuple[str, Table]:
    """The table, and how the manifest refers to it."""

    if is_url(reference):
        return reference, read_catalog_table(download(reference), Layout())
    path = Path(reference)
    table = read_catalog_table(SourceFiles(Path.cwd()).read_path(path), Layout())
    return os.path.relpath(path.parent.resolve() / path.name, output.parent.resolve()), table
