"""The zip archive that each of these formats is."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

import anydoc
from lxml import etree

from kibitz.shared.formats.documents.document import MAX_UNPACKED_BYTES
from kibitz.shared.platform.errors import InvalidInputError

MAX_ELEMENTS = 2_000_000
"""In one part. It is anydoc's own limit, which is checked here before a tree is built."""
OFF = ("0", "false", "off")

_PICTURE_FOLDER = "/media/"


class Package:
    """Its XML parts can be changed before it is converted. Tags are matched in any namespace, as `{*}tag`."""

    def __init__(self, name: str, content: bytes) -> None:
        self.name = name
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        self._roots: dict[str, Any] = {}
        if sum(entry.file_size for entry in self._archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InvalidInputError(f"{name}: it unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MiB.")
        if any(entry.flag_bits & 1 for entry in self._archive.infolist()):
            raise InvalidInputError(f"{name}: it needs a password. Save a copy without one.")
        self.paths = dict.fromkeys(self._archive.namelist())

    def read(self, path: str) -> bytes:
        content = self._archive.read(path)
        if path.endswith(".xml") and content.count(b"<") - content.count(b"</") > MAX_ELEMENTS:
            raise _too_large(self.name)
        return content

    def xml(self, path: str) -> Any:
        if path not in self._roots:
            try:
                self._roots[path] = etree.fromstring(self.read(path), etree.XMLParser(resolve_entities=False))
            except etree.XMLSyntaxError as error:
                raise _too_large(self.name) if "XML_PARSE_HUGE" in error.msg else error from None
        return self._roots[path]

    def related(self, path: str, *kinds: str) -> Iterator[tuple[str, str]]:
        """The id and path of each part of these kinds that a part refers to. The package's own path is empty."""
        folder, file = posixpath.split(path)
        if (relations := posixpath.join(folder, "_rels", f"{file}.rels")) in self.paths:
            for relation in self.xml(relations).iter("{*}Relationship"):
                target = resolved(path, relation.get("Target", ""))
                if relation.get("Type", "").rpartition("/")[2] in kinds and target in self.paths:
                    yield relation.get("Id"), target

    def main_part(self) -> str:
        for _, path in self.related("", "officeDocument"):
            return path
        raise InvalidInputError(f"{self.name}: it is damaged: its main part is missing.")

    def converted(self, kind: anydoc.Format) -> anydoc.Document:
        try:
            return anydoc.to_document(self._saved(), kind)
        except anydoc.ResourceLimitError:
            raise _too_large(self.name) from None

    def _saved(self) -> bytes:
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for path in self.paths:
                if path in self._roots:
                    archive.writestr(path, etree.tostring(self._roots.pop(path), encoding="utf-8"))
                else:
                    archive.writestr(path, b"" if _is_picture(path) else self.read(path))
        return content.getvalue()


def _is_picture(path: str) -> bool:
    return _PICTURE_FOLDER in path and not path.endswith(("ml", ".htm"))


def _too_large(name: str) -> InvalidInputError:
    return InvalidInputError(f"{name}: it is too large, or nested too deeply, to read. Split it.")


def resolved(path: str, reference: str) -> str:
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(path), unquote(reference))).lstrip("/")


def remove(element: Any) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)


def value_at(element: Any, *path: str, attribute: str = "val") -> str | None:
    """In Word's XML, at the end of the path: empty if it has none, and None if there is no such element."""
    namespace = element.tag[: element.tag.find("}") + 1]
    for step in path:
        if (element := next(element.iterchildren(namespace + step), None)) is None:
            return None
    return str(element.get(namespace + attribute, ""))
