"""The sections of an agent's documents, and the blob that they are stored as."""

import gzip
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import TypeAdapter

TITLE_SEPARATOR = " > "


@dataclass(frozen=True, slots=True)
class Section:
    """What stands under one heading, or a part of that if it is long. A document's sections are kept in order."""

    title: str
    """The document's, and then each heading above the text, or its page."""
    source: str
    """A file name or a URL that anyone may be shown."""
    text: str
    """Markdown."""
    link: str = ""
    """The address of the page and heading, if the document is on the web."""

    @property
    def searched_text(self) -> str:
        return f"{self.title}\n{self.text}"


_SECTIONS = TypeAdapter(list[Section])


def pack_sections(sections: Sequence[Section]) -> bytes:
    # With no time stamp, the same sections give the same digest.
    return gzip.compress(_SECTIONS.dump_json(list(sections), exclude_defaults=True), compresslevel=1, mtime=0)


def unpack_sections(blob: bytes) -> list[Section]:
    return _SECTIONS.validate_json(gzip.decompress(blob))
