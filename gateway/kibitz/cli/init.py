"""`kibitz init`: writes a manifest from a catalog's columns, a shop's address, or a manual."""

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

import typer
from rich.progress import Progress, SpinnerColumn

from kibitz.cli.init_documents import Keys, entry_for, find_documents, name_for, scaffold_help_desk
from kibitz.cli.init_shop import agent_name_for, find_shop, going_live
from kibitz.shared.agents.agent import Layout
from kibitz.shared.agents.bundle import Bundle
from kibitz.shared.authoring.catalog.catalog_table import read_catalog_table
from kibitz.shared.authoring.checkout import Repository
from kibitz.shared.authoring.load import load_agent
from kibitz.shared.authoring.manifest.keys import shop_address
from kibitz.shared.authoring.manifest.manifest_file import language_code
from kibitz.shared.authoring.manifest.scaffold import detect_language, scaffold_manifest
from kibitz.shared.authoring.manifest.shop_scaffold import scaffold_shop
from kibitz.shared.authoring.manifest.sources import SourceFiles, SyncState, download, is_url, run_blocking
from kibitz.shared.authoring.shops.client import ShopClient
from kibitz.shared.authoring.shops.discovery import FoundShop, NotAShopError
from kibitz.shared.authoring.summary import advice, summarise
from kibitz.shared.formats.tables.table import Table
from kibitz.shared.language.loader import LANGUAGES
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.platform.settings import Settings
from kibitz.shared.web.urls import shown


def write_manifest(
    items: str,
    reviews: str | None,
    output: Path | None,
    language: str | None,
    *,
    force: bool,
    shop_url: str = "",
    base_url: str = "",
) -> None:
    documents, shop = find_documents(items), None
    try:
        shop = None if documents else find_shop(items)
    except NotAShopError as error:
        documents = {"site": error.url}
    if documents and (reviews or shop_url):
        raise InvalidInputError(
            "Reviews and --shop-url go with a catalog, and this is a web site or documents. "
            "For a shop that is not on Shopify or WooCommerce, give its export or its product feed."
        )
    if base_url and not documents.keys() & {"folder", "git"}:
        raise InvalidInputError("--base-url goes with a folder or a git repository.")
    documents |= {"base_url": base_url} if base_url else {}
    stem = (PurePosixPath(urlsplit(items).path) if is_url(items) else Path(items)).stem or "catalog"
    stem = agent_name_for(shop) if shop else name_for(entry_for(documents)) if documents else stem
    output = output or Path(f"{stem}.yaml")
    if output.is_dir():
        output /= f"{stem}.yaml"
    if output.suffix.lower() not in (".yaml", ".yml"):
        raise InvalidInputError(f"{output}: the manifest's name must end in .yaml.")
    if language and not language_code(language):
        raise InvalidInputError(f"--language is {' or '.join(LANGUAGES)}, not “{language}”.")
    try:
        shop_url = shop_address(shop_url)
    except ValueError as error:
        raise InvalidInputError(f"--shop-url: {error}") from error

    if documents:
        _write_for_documents(documents, output, language, force=force)
        return
    reviews_source = _source(reviews, output) if reviews else None
    if shop:
        _write_for_shop(shop, reviews_source[0] if reviews_source else None, output, language, force=force)
        return
    items_source = _source(items, output)
    code = language_code(language or "") or detect_language(
        items_source[1], reviews_source[1] if reviews_source else None
    )
    title = output.stem.replace("_", " ").replace("-", " ").capitalize()
    manifest = scaffold_manifest(title, code, items_source, reviews_source, shop_url)
    bundle = _write(manifest, output, SyncState(), force=force)
    typer.echo("\n".join(["", *advice(bundle)]))
    typer.echo(f"\nNext: kibitz chat {shlex.quote(str(output))}")


def _write_for_shop(shop: FoundShop, reviews: str | None, output: Path, language: str | None, *, force: bool) -> None:
    if output.exists() and not force:  # Before a read that may take minutes.
        raise _exists(output)
    typer.echo(f"Reading {shop.name}, a {shop.platform.title} shop at {shop.url}")
    client = ShopClient(shop.url)
    listing = run_blocking(shop.platform.read(client))
    if not (products := listing.export.products):
        raise InvalidInputError(f"{shop.url}: the shop has no published products.")
    rows = listing.export.table.with_rows([product.row for product in products])
    code = language_code(language or shop.language) or detect_language(rows, None)
    manifest = scaffold_shop(shop, listing.export, client.requests, code, reviews)
    _write(manifest, output, SyncState(listing=listing), force=force)
    typer.echo("\n".join(going_live(shop, output)))


def _write_for_documents(keys: Keys, output: Path, language: str | None, *, force: bool) -> None:
    if output.exists() and not force:
        raise _exists(output)
    with _writing(output):  # A folder's path in the manifest starts from there.
        output.parent.mkdir(parents=True, exist_ok=True)
    entry, state = entry_for(keys), SyncState(Settings.read().data_dir)
    if entry.site or entry.git:
        typer.echo(f"Reading {shown(entry.site) if entry.site else Repository(entry.git).shown}")
    with Progress(
        SpinnerColumn(), "{task.completed} pages", transient=True, disable=not (entry.site and sys.stdout.isatty())
    ) as progress:
        state.on_page = partial(progress.advance, progress.add_task("", total=None))
        manifest = scaffold_help_desk(keys, output, language_code(language or ""), state)
    _write(manifest, output, state, force=force)
    if entry.site:
        typer.echo("\nIt is read as a manual: no Shopify or WooCommerce shop answers there.")
    typer.echo(f"\nNext: kibitz chat {shlex.quote(str(output))}")


def _exists(output: Path | str) -> InvalidInputError:
    return InvalidInputError(f"{output} exists. Use --force to overwrite it, or another --output.")


@contextmanager
def _writing(output: Path) -> Iterator[None]:
    try:
        yield
    except FileExistsError as error:
        raise _exists(error.filename) from error
    except OSError as error:
        raise InvalidInputError(f"{output}: it cannot be written ({error.strerror}).") from error


def _write(manifest: str, output: Path, state: SyncState, *, force: bool) -> Bundle:
    """Also loads it, and prints what it holds."""
    with _writing(output):
        output.parent.mkdir(parents=True, exist_ok=True)
        with output.open("w" if force else "x", encoding="utf-8") as file:
            file.write(manifest)
    bundle = load_agent(output, state)
    typer.echo(f"Wrote {output}")
    for line in (*summarise(bundle), *(f"warning: {warning}" for warning in bundle.warnings)):
        typer.echo(f"  {line}")
    return bundle


def _source(reference: str, output: Path) -> tuple[str, Table]:
    """The table, and how the manifest refers to it."""

    if is_url(reference):
        return reference, read_catalog_table(download(reference), Layout())
    path = Path(reference)
    table = read_catalog_table(SourceFiles(Path.cwd()).read_path(path), Layout())
    return os.path.relpath(path.parent.resolve() / path.name, output.parent.resolve()), table
