"""The part of `kibitz init` that is particular to a site, a repository, a folder or a document."""

import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from pydantic import ValidationError

from kibitz.gateway.auth import is_loopback
from kibitz.shared.agents.knowledge import TITLE_SEPARATOR, Section
from kibitz.shared.authoring.catalog.vocabulary import is_known_heading, vocabulary
from kibitz.shared.authoring.knowledge.copies import SourceCopy
from kibitz.shared.authoring.knowledge.project import docs_folder, is_project, published_at
from kibitz.shared.authoring.knowledge.repository import repository_keys, repository_name
from kibitz.shared.authoring.load import FOLDER_IMPORTERS
from kibitz.shared.authoring.manifest.keys import DocumentSource
from kibitz.shared.authoring.manifest.knowledge import read_entry
from kibitz.shared.authoring.manifest.scaffold import render_manifest
from kibitz.shared.authoring.manifest.sources import SourceFiles, SyncState, is_url
from kibitz.shared.formats.documents.read import SUFFIXES
from kibitz.shared.language.loader import LANGUAGES
from kibitz.shared.language.text import language, words
from kibitz.shared.platform.errors import InvalidInputError

Keys = dict[str, str]
"""Of an entry under `knowledge`."""

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".json", ".xml")
_WEB_PAGE_SUFFIXES = (".html", ".htm")
_PLAIN_NAMES = ("www", "doc", "docs", "documentation", "manual", "help", "support", "wiki", "source", "src", "content")
_SAMPLES = 3
_QUESTION = re.compile(r"[¿A-Z][^?]{18,68}\?")
_SECTIONS_SAMPLED = 300


def find_documents(reference: str) -> Keys:
    """Empty for a table, and for an address that may be a shop's."""
    path = Path(reference)
    if not os.access(path, os.F_OK) and (keys := repository_keys(reference)):
        return keys
    if is_url(reference):
        name = PurePosixPath(reference.partition("?")[0].partition("#")[0].partition("//")[2].partition("/")[2])
        if name.name in ("llms.txt", "sitemap.xml"):
            return {"site": reference[: reference.rindex(name.name)]}
        is_document = name.suffix.lower() in set(SUFFIXES) - {*_TABLE_SUFFIXES, *_WEB_PAGE_SUFFIXES, ".txt"}
        return {"document": reference} if is_document else {}
    if not os.access(path, os.R_OK):
        return {}
    if path.is_dir():
        if any((path / marker).is_file() for marker in FOLDER_IMPORTERS):
            raise InvalidInputError(f"{path}: it is an agent already. Try it: kibitz chat {shlex.quote(reference)}")
        folder = docs_folder(path) if is_project(path) else path
        return {"folder": str(folder), **({"base_url": url} if is_url(url := published_at(folder)) else {})}
    is_document = path.is_file() and path.suffix.lower() in set(SUFFIXES) - set(_TABLE_SUFFIXES)
    return {"document": reference} if is_document and not _is_table(path) else {}


def _is_table(path: Path) -> bool:
    """Product feeds are saved as .txt."""
    if path.suffix.lower() != ".txt":
        return False
    with path.open(encoding="utf-8-sig", errors="ignore") as file:
        first = file.readline(10_000).replace("\0", "").strip()
    return "\t" in first or any(is_known_heading(cell.strip('" ')) for cell in re.split("[,;|]", first))


def entry_for(keys: Keys) -> DocumentSource:
    try:
        return DocumentSource.model_validate(keys)
    except ValidationError as error:
        raise InvalidInputError(error.errors()[0]["msg"].removeprefix("Value error, ").capitalize()) from error


def name_for(entry: DocumentSource) -> str:
    """The first name that is not one which any manual could have."""
    if entry.git:
        names = [repository_name(entry.git)]
    elif entry.site:
        host, path = urlsplit(entry.site).hostname or "", urlsplit(entry.site).path
        labels = [] if is_loopback(host) or not host[-1].isalpha() else host.split(".")[:-1] or [host]
        # These hosts keep each of an owner's projects in a folder.
        names = [*(path.split("/")[1:2] if host.endswith((".github.io", ".gitlab.io")) else ()), *labels]
    elif entry.folder:
        names = [part.name for part in (Path(entry.folder).resolve(), *Path(entry.folder).resolve().parents[:2])]
    else:
        names = [PurePosixPath(unquote(urlsplit(entry.document).path) if entry.is_remote else entry.document).stem]
    cleaned = (re.sub(r"[^\w-]+", "-", name.lower()).strip("-_") for name in names)
    return next((name for name in cleaned if name and (entry.document or name not in _PLAIN_NAMES)), "help")


def scaffold_help_desk(keys: Keys, output: Path, code: str | None, state: SyncState) -> str:
    """Reads the source first, so that one which cannot be read leaves no manifest."""
    name = name_for(entry_for(keys))
    for key in ("folder", "document"):
        if key in keys and not is_url(keys[key]):
            keys = keys | {key: os.path.relpath(Path(keys[key]).resolve(), output.parent.resolve())}
    entry = entry_for(keys)
    copy = read_entry(entry, output, str(output), SourceFiles(output.parent, state))
    if not (sections := list(copy.sections)):
        raise InvalidInputError("\n".join([*(each.cause for each in copy.unread[:10]), *copy.warnings[:10]]))
    code = code or _language(sections)
    title = _title(entry, copy, sections, name)
    headings = (section.title.rpartition(TITLE_SEPARATOR)[2] for section in sections)
    questions = [heading for heading in dict.fromkeys(headings) if _QUESTION.fullmatch(heading)]
    return render_manifest(
        "help_desk.yaml.jinja",
        title=title,
        language=code,
        intro=vocabulary(code).phrases["intro_for_documents"].format(title=title),
        samples=questions[:: max(len(questions) // _SAMPLES, 1)][:_SAMPLES],
        keys=keys,
    )


def _title(entry: DocumentSource, copy: SourceCopy, sections: Sequence[Section], name: str) -> str:
    own = sections[0].title.partition(TITLE_SEPARATOR)[0] if entry.document else copy.title
    spoken = name.replace("_", " ").replace("-", " ")
    # The documents know how the name is spelt: "PostgreSQL", not "Postgresql".
    pattern = re.compile(rf"(?<![\w/.-]){re.escape(spoken)}(?![\w/-])", re.IGNORECASE)
    spellings = [found for section in sections[:_SECTIONS_SAMPLED] for found in pattern.findall(section.searched_text)]
    usual = max(sorted(set(spellings) - {spoken}), key=spellings.count, default=spoken.capitalize())
    return (own or usual)[:100]


def _language(sections: Sequence[Section]) -> str:
    sampled = sections[:: max(len(sections) // _SECTIONS_SAMPLED, 1)]
    used = [word for section in sampled for word in words(section.text[:1000]) if len(word) > 1]
    return max(LANGUAGES, key=lambda code: sum(word in language(code).stop_words for word in used))
