"""EPUB: its chapters, which are HTML, in the order in which they are read."""

import re
from typing import Any

from kibitz.shared.formats.documents.document import check_length
from kibitz.shared.formats.documents.office.html import heading
from kibitz.shared.formats.documents.office.package import Package, resolved
from kibitz.shared.formats.files import decode
from kibitz.shared.platform.errors import InvalidInputError

CONTAINER = "META-INF/container.xml"
_ENCRYPTION = "META-INF/encryption.xml"
_BODY = re.compile(r"<body\b[^<>]*>|</body>", re.IGNORECASE)
_STYLE = re.compile(r"<style\b[^<>]*>[^<]*</style>", re.IGNORECASE)
_HEADING = re.compile(r"<h[1-6]\b", re.IGNORECASE)
# XHTML may close any tag at once, which HTML would leave open.
_EMPTY_ELEMENT = re.compile(r"<(?!br\b)([a-z]\w*)\b((?:\s[^<>]*)?)/>")


def book_html(package: Package) -> tuple[str, str]:
    """The book as one page, and its title."""
    path = package.xml(CONTAINER).find(".//{*}rootfile").get("full-path")
    book = package.xml(path)
    items = {item.get("id"): item for item in book.iterfind("{*}manifest/{*}item")}
    files = {item: resolved(path, item.get("href", "")) for item in items.values()}
    spine = dict.fromkeys(items[each.get("idref")] for each in book.iterfind("{*}spine/{*}itemref"))
    chapters = [files[item] for item in spine if "html" in item.get("media-type", "") and not _is_contents(item)]
    _refuse_locked(package, chapters)
    names = _chapter_names(package, files)
    sheets = (file for item, file in files.items() if item.get("media-type") == "text/css" and file in package.paths)
    parts = [f"<style>{package.read(file).decode(errors='ignore').replace('<', ' ')}</style>" for file in sheets]
    characters = sum(map(len, parts))
    for file in chapters:
        text = decode(f"{package.name}, {file}", package.read(file))
        check_length(package.name, characters := characters + len(text))
        head, body, *_ = [*_BODY.split(_EMPTY_ELEMENT.sub(r"<\1\2></\1>", text), 2), ""]
        name = heading(1, names[file]) if file in names and not _HEADING.search(body) else ""
        parts += [*_STYLE.findall(head), name, f"<div>{body}</div>" if body else head]
    return "".join(parts), " ".join((book.findtext("{*}metadata/{*}title") or "").split())


def _is_contents(item: Any) -> bool:
    return "nav" in item.get("properties", "").split()


def _refuse_locked(package: Package, chapters: list[str]) -> None:
    """Fonts are often encrypted in a book that anyone can read."""
    references = package.xml(_ENCRYPTION).iter("{*}CipherReference") if _ENCRYPTION in package.paths else ()
    if not {resolved("", each.get("URI", "")) for each in references}.isdisjoint(chapters):
        raise InvalidInputError(f"{package.name}: the book is locked (DRM). Use a copy that is not.")


def _chapter_names(package: Package, files: dict[Any, str]) -> dict[str, str]:
    """From the table of contents, for books that only make their chapters' names look like headings."""
    names: dict[str, str] = {}
    for item, file in files.items():
        if file in package.paths and (_is_contents(item) or file.endswith(".ncx")):
            for link in package.xml(file).iter("{*}a", "{*}content"):
                label = link if link.get("href") else next(link.itersiblings("{*}navLabel", preceding=True), link)
                target = resolved(file, link.get("href") or link.get("src", "")).partition("#")[0]
                names.setdefault(target, " ".join("".join(label.itertext()).split()))
    return names
