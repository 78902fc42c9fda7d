"""Reads the documents of a folder, given the copy from the last sync."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from kibitz.shared.agents.bundle import UnreadDocument, digest
from kibitz.shared.authoring.hints import listing
from kibitz.shared.authoring.knowledge.copies import DocumentCopy, Parse, SourceCopy, unread_document
from kibitz.shared.authoring.knowledge.globs import Globs
from kibitz.shared.authoring.knowledge.page_addresses import (
    address,
    front_matter,
    is_draft,
    is_for_docusaurus,
    page_path,
)
from kibitz.shared.authoring.knowledge.project import generator_of, is_generated, project_title
from kibitz.shared.authoring.manifest.keys import DocumentSource
from kibitz.shared.authoring.sites.addresses import is_media
from kibitz.shared.formats.documents.document import MAX_BYTES
from kibitz.shared.formats.documents.includes import Includes
from kibitz.shared.formats.documents.read import SUFFIXES
from kibitz.shared.formats.documents.sections import read_sections
from kibitz.shared.formats.files import read_file
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.platform.storable import storable

MAX_FILES = 200_000
# A site's settings and theme, which nobody expects answers from.
_NOT_PROSE = (".yml", ".yaml", ".toml", ".css", ".scss", ".js", ".jsx", ".ts", ".tsx", ".map", ".lock", ".py", "")


@dataclass
class Folder:
    path: Path
    name: str
    """What the owner is told."""
    entry: DocumentSource
    parse: Parse
    files_url: str = ""
    """Where its files are shown as they are."""
    source_prefix: str = ""
    root: Path | None = None
    """Nothing above it is looked at."""
    watched: list[Path] = field(default_factory=list)
    """Folders too: a new file changes the one that it is in."""
    _files_digest: str = field(default="", init=False)

    def read(self, old: SourceCopy) -> SourceCopy:
        locked: dict[str, str] = {}
        files = list(self._files(locked))
        self._files_digest = digest("\0".join(files).encode())
        readable = [file for file in files if Path(file).suffix.lower() in SUFFIXES]
        # Those that the agent has come first, so that the limit never costs one of them.
        kept = set(sorted(readable, key=lambda file: file not in old.documents)[: self.entry.max_pages])
        stated: dict[str, dict[str, str]] = {}
        documents = {file: self._document(file, old, stated) for file in readable if file in kept}
        hidden = {file: each for file, each in old.documents.items() if file.startswith(tuple(locked))}
        unread = [
            UnreadDocument(self.source_prefix + folder, cause, is_folder=True) for folder, cause in locked.items()
        ]
        unread += [
            unread_document(self.source_prefix + file, each.problem, has_copy=bool(each.sections))
            for file, each in documents.items()
            if each.problem
        ]
        if len(readable) > self.entry.max_pages:
            cause = f"it has more than {self.entry.max_pages:,} documents, and the rest is not read"
            unread.append(UnreadDocument("", f"{self.name}: {cause}. Raise `max_pages`, or use `exclude`."))
        documents = self._with_pages(documents, stated) | hidden
        used = _whole_pages(documents)
        included = {file for each in documents.values() for file in each.included}
        warnings = [*self._warnings([file for file in files if file not in included], readable)]
        warnings += [text for file in used for text in documents[file].warnings]
        title = project_title(self.path, self.root)
        return SourceCopy(documents, used, tuple(warnings), tuple(unread), title=title)

    def _document(self, file: str, old: SourceCopy, stated: dict[str, dict[str, str]]) -> DocumentCopy:
        name, url = f"{self.name}/{file}".removeprefix("./"), address(self.entry.base_url or self.files_url, file)
        before = replace(old.documents.get(file, DocumentCopy()), url=url, canonical="")
        self.watched.append((self.path / file).absolute())
        # A folder may be a clone of a stranger's repository, with a link named notes.md that leads to a key.
        if (path := self.path / file).is_symlink() and path.exists() and path.resolve().suffix.lower() not in SUFFIXES:
            return DocumentCopy(url, warnings=(f"{name}: it is a link to a file that is not a document.",))
        try:
            content = read_file(path, name, MAX_BYTES).content
        except InvalidInputError as error:
            return before.failed(str(error))
        if self.entry.base_url:
            stated[file] = front_matter(file, content)
        own = digest(f"{name} {url} ".encode() + content)
        if self._with_includes(own, before) == before.digest:
            return before
        if is_draft(front_matter(file, content)):
            return DocumentCopy(url, warnings=(f"{name}: it is marked as a draft, and is left out.",))
        new = self.parse(partial(_parsed, before, name, content, self.source_prefix + file, self.path, file))
        return replace(new, digest=self._with_includes(own, new))

    def _with_includes(self, own: str, document: DocumentCopy) -> str:
        """A page changes with the files that it includes, and any new file may be one that it lacks."""
        digests = [own, self._files_digest if document.lacks_includes else ""]
        for file in document.included:
            self.watched.append((self.path / file).absolute())
            with suppress(InvalidInputError):
                digests.append(digest(read_file(self.path / file, file, MAX_BYTES).content))
        return " ".join(digests)

    def _with_pages(
        self, documents: dict[str, DocumentCopy], stated: dict[str, dict[str, str]]
    ) -> dict[str, DocumentCopy]:
        if not self.entry.base_url:
            return documents
        generator = generator_of(self.path, self.root)
        if not generator and (any(map(is_for_docusaurus, stated.values())) or any(self.path.rglob("_category_.*"))):
            generator = "docusaurus"
        return {
            file: replace(
                each, canonical=address(self.entry.base_url, page_path(file, stated.get(file, {}), generator))
            )
            for file, each in documents.items()
        }

    def _files(self, locked: dict[str, str]) -> Iterator[str]:
        """Without hidden files and Word's locks. Notes the cause for each folder that cannot be opened."""

        def note(error: OSError) -> None:
            if (folder := Path(error.filename)) == self.path:
                raise InvalidInputError(f"{self.name}: it cannot be read ({error.strerror}).") from error
            relative = storable(folder.relative_to(self.path).as_posix())
            locked[f"{relative}/"] = f"{self.name}/{relative}: it cannot be read ({error.strerror})."

        count, globs = 0, Globs(self.entry.include, self.entry.exclude)
        for parent, folders, names in os.walk(self.path, onerror=note):
            above = f"{Path(parent).relative_to(self.path).as_posix()}/".removeprefix("./")
            folders[:] = sorted(
                name
                for name in folders
                if not (name[0] == "." or is_generated(Path(parent, name), names) or globs.excludes(f"{above}{name}/"))
            )
            self.watched.append(Path(parent).absolute())
            if (count := count + len(names) + 1) > MAX_FILES:
                raise InvalidInputError(f"{self.name}: it holds more than {MAX_FILES:,} files.")
            for file in (above + name for name in sorted(names) if not name.startswith((".", "~"))):
                if (shown := storable(file)) != file:
                    locked[shown] = f"{self.name}/{shown}: its name is not UTF-8. Rename it."
                elif globs.includes(file) and not globs.excludes(file):
                    yield file

    def _warnings(self, files: list[str], readable: list[str]) -> Iterator[str]:
        others = defaultdict(list)
        for path in map(Path, files):
            is_setting = path.suffix.lower() in _NOT_PROSE or path.stem == "_category_"
            if path.suffix.lower() not in SUFFIXES and not is_setting and not is_media(path.name):
                others[path.suffix.lower()].append(path.name)
        if others:
            kinds = (names[0] if len(names) == 1 else f"{len(names)} {kind} files" for kind, names in others.items())
            yield f"{self.name}: not in a format that Kibitz reads, and left out: {listing(kinds, 8)}."
        if not readable:
            yield f"{self.name}: the folder has no documents yet."


def _parsed(before: DocumentCopy, name: str, content: bytes, source: str, folder: Path, file: str) -> DocumentCopy:
    def names(paths: Iterable[Path]) -> tuple[str, ...]:
        return tuple(sorted(path.relative_to(folder.resolve()).as_posix() for path in paths))

    includes = Includes(folder, folder / file)
    new = before.parsed(name, partial(read_sections, name, content, source, link=before.url, includes=includes))
    new = replace(new, included=names(includes.files), lacks_includes=bool(includes.missing))
    return new if new.problem else replace(new, fragments=names(includes.fragments))


def _whole_pages(documents: dict[str, DocumentCopy]) -> tuple[str, ...]:
    """A fragment is part of the pages that take it in. Two files that take each other in both stay."""
    fragments = {
        fragment
        for file, each in documents.items()
        for fragment in each.fragments
        if fragment in documents and file not in documents[fragment].fragments
    }
    return tuple(file for file in documents if file not in fragments)
