"""The page that a site generator makes of a file."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

from kibitz.shared.agents.knowledge import Section
from kibitz.shared.authoring.knowledge.copies import SourceCopy
from kibitz.shared.authoring.knowledge.project import Generator
from kibitz.shared.formats.documents.front_matter import split_front_matter
from kibitz.shared.formats.documents.read import MARKDOWN_SUFFIXES
from kibitz.shared.formats.files import decode_lines
from kibitz.shared.platform.errors import InvalidInputError

# A date or a version, such as 2021-11-notes or 7.0-upgrade, is no prefix.
_NUMBER_PREFIX = re.compile(r"^(?!\d+[-_.]\d)\d+\s*[-_.]+\s*(?=[^-_.\s])")
_DOCUSAURUS_KEYS = ("sidebar_position", "sidebar_label")
_LINK_TARGET = re.compile(r"(?<=\]\()https?://[^\s)#]+")


def front_matter(file: str, content: bytes) -> dict[str, str]:
    """Its plain values. A file that is not text is reported when it is parsed."""
    if file.lower().endswith(MARKDOWN_SUFFIXES):
        with suppress(InvalidInputError):
            return split_front_matter(decode_lines(file, content))[0]
    return {}


def is_draft(stated: dict[str, str]) -> bool:
    """A site generator does not publish it."""
    return stated.get("draft") == "true" or stated.get("published") == "false"


def is_for_docusaurus(stated: dict[str, str]) -> bool:
    return any(key in stated for key in _DOCUSAURUS_KEYS)


def page_path(file: str, stated: dict[str, str], generator: Generator) -> str:
    """Below the site's base URL. `stated` is the file's front matter."""
    path = PurePosixPath(file)
    suffix, folders, name = path.suffix.lower(), list(path.parent.parts), path.stem
    is_index = name.lower() in ("index", "_index", "readme")
    if suffix not in (*MARKDOWN_SUFFIXES, ".rst"):
        return _joined(folders, "") if path.name.lower() == "index.html" else file
    if suffix == ".rst" or generator in ("sphinx", "mdbook"):
        is_index = name == "index" or (is_index and generator == "mdbook")
        return _joined(folders, "" if is_index else f"{name}.html")
    if generator == "docusaurus":
        is_index = is_index or name.lower() == path.parent.name.lower()
        folders = [_NUMBER_PREFIX.sub("", folder) for folder in folders]
        name = stated.get("id") or _NUMBER_PREFIX.sub("", name)
        if slug := stated.get("slug"):
            return posixpath.normpath(posixpath.join("/", *folders, slug)).lstrip("/")
    return _joined(folders, "" if is_index else name)


def _joined(folders: list[str], name: str) -> str:
    return "/".join([*folders, name])


def address(base_url: str, path: str) -> str:
    return f"{base_url}/{quote(path)}" if base_url else ""


def linked_to_pages(copy: SourceCopy) -> Iterator[Section]:
    """A file is read at its own address, which its relative links start from. Those to files then lead to pages."""
    pages = {unquote(each.url): each.canonical for each in copy.documents.values() if each.canonical}

    def to_page(url: str) -> str:
        return pages.get(unquote(url), url)

    for section in copy.sections:
        file, mark, anchor = section.link.partition("#")
        text = _LINK_TARGET.sub(lambda found: to_page(found[0]), section.text)
        yield replace(section, link=to_page(file) + mark + anchor, text=text)
