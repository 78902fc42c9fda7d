"""Reads one file or URL that a manifest names, given the copy from the last sync."""

from dataclasses import replace
from functools import partial
from http import HTTPStatus
from pathlib import Path

from kibitz.shared.agents.bundle import digest
from kibitz.shared.authoring.knowledge.copies import DocumentCopy, Parse, SourceCopy, unread_document
from kibitz.shared.authoring.manifest.sources import fetch_named, shown_path
from kibitz.shared.authoring.sites.pages import NEEDS_SCRIPTS, read_fetched, with_validators
from kibitz.shared.authoring.sites.web_page import WebPage, is_html
from kibitz.shared.formats.documents.document import MAX_BYTES
from kibitz.shared.formats.documents.sections import read_sections
from kibitz.shared.formats.files import read_file
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.web.urls import shown


def read_named_file(path: Path, old: SourceCopy, parse: Parse) -> SourceCopy:
    name, copy = shown_path(path), old.documents.get("", DocumentCopy())
    try:
        content = read_file(path, name, MAX_BYTES).content
        if (newest := digest(content)) != copy.digest:
            read = partial(read_sections, name, content, path.name)
            copy = parse(partial(replace(copy, digest=newest).parsed, name, read))
    except InvalidInputError as error:
        copy = copy.failed(str(error))
    return _source_copy(copy, path.name)


def read_named_url(url: str, old: SourceCopy, parse: Parse) -> SourceCopy:
    """The owner asked for it by name, so it stays even if the server says that it has gone."""
    name, copy = shown(url), old.documents.get("", DocumentCopy())
    try:
        fetched = fetch_named(url, MAX_BYTES, copy.conditions)
        if fetched.status != HTTPStatus.NOT_MODIFIED:
            if is_html(fetched) and WebPage(fetched).needs_scripts:
                raise InvalidInputError(f"{name}: {NEEDS_SCRIPTS}")
            # Without its query or password, the address may lead elsewhere; with them, it may give a secret away.
            link = name if name == url.partition("#")[0] else ""
            if (newest := digest(fetched.content)) != copy.digest:
                read = partial(read_fetched, fetched, name, name, link)
                copy = parse(partial(replace(copy, digest=newest).parsed, name, read))
            copy = with_validators(copy, fetched)
    except InvalidInputError as error:
        copy = copy.failed(str(error))
    return _source_copy(copy, name)


def _source_copy(copy: DocumentCopy, source: str) -> SourceCopy:
    if not (copy.sections or copy.problem):  # It has no text, which in a folder would only be a warning.
        copy = replace(copy, problem=" ".join(copy.warnings), warnings=())
    unread = (unread_document(source, copy.problem, has_copy=bool(copy.sections)),) if copy.problem else ()
    return SourceCopy({"": copy}, ("",), copy.warnings, unread)
