"""The passages of an agent's documents, and the blob that they are stored as."""

import gzip
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import TypeAdapter


@dataclass(frozen=True, slots=True)
class Passage:
    title: str
    """The document's, with the section or page."""
    source: str
    """A file name or a URL that anyone may be shown."""
    text: str

    @property
    def searched_text(self) -> str:
        return f"{self.title}\n{self.text}"


_PASSAGES = TypeAdapter(list[Passage])


def pack_passages(passages: Sequence[Passage]) -> bytes:
    # With no time stamp, the same passages give the same digest.
    return gzip.compress(_PASSAGES.dump_json(list(passages)), compresslevel=1, mtime=0)


def unpack_passages(blob: bytes) -> list[Passage]:
    return _PASSAGES.validate_json(gzip.decompress(blob))
