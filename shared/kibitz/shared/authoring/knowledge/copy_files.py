"""Files under `documents/` in the data folder. Any may be missing or damaged, and its source is then read again."""

import gzip
import logging
import time
import uuid
import zlib
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from kibitz.shared.agents.bundle import digest
from kibitz.shared.authoring.knowledge.copies import SourceCopy
from kibitz.shared.models.index_cache import source_digest
from kibitz.shared.platform.private_files import make_private_file

log = logging.getLogger(__name__)

_UNUSED_SECONDS = 60 * 86_400
# Now, for after an upgrade the files are no longer the code that this process runs.
_CODE = " ".join(source_digest(f"kibitz.shared.{each}") for each in ("formats", "authoring"))


@dataclass(frozen=True)
class _Stored:
    code: str
    copy: SourceCopy
    addresses: list[str]
    links: list[list[int]]
    """Of each document, as places in `addresses`: every page repeats the site's menu."""


_STORED = TypeAdapter(_Stored)


class CopyFile:
    def __init__(self, data_dir: Path, key: str) -> None:
        self._path = data_dir / "documents" / f"{digest(key.encode(errors='replace'))[:32]}.json.gz"

    def load(self) -> SourceCopy:
        try:
            stored = _STORED.validate_json(gzip.decompress(self._path.read_bytes()))
        except (OSError, EOFError, zlib.error, ValidationError):
            return SourceCopy()
        documents = {
            key: replace(document, links=tuple(stored.addresses[place] for place in places))
            for (key, document), places in zip(stored.copy.documents.items(), stored.links, strict=True)
        }
        if stored.code == _CODE:
            return replace(stored.copy, documents=documents)
        # Another release may read the same file otherwise. Until it has, this is still the last good copy.
        outdated = {key: document.outdated() for key, document in documents.items()}
        return replace(stored.copy, documents=outdated, revision="", read_at=0)

    def save(self, copy: SourceCopy) -> None:
        places: dict[str, int] = {}
        links = [[places.setdefault(link, len(places)) for link in each.links] for each in copy.documents.values()]
        bare = replace(copy, documents={key: replace(each, links=()) for key, each in copy.documents.items()})
        unfinished = self._path.with_name(f"{uuid.uuid4().hex}.unfinished")
        try:
            content = _STORED.dump_json(_Stored(_CODE, bare, list(places), links), exclude_defaults=True)
            make_private_file(unfinished)
            unfinished.write_bytes(gzip.compress(content, compresslevel=1))
            unfinished.replace(self._path)
        except (OSError, ValueError) as error:
            log.warning("Documents cannot be kept in %s, so a restart reads them again: %s", self._path.parent, error)
        with suppress(OSError):
            unfinished.unlink(missing_ok=True)
            for other in self._path.parent.iterdir():
                if other.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                    other.unlink()

    def mark_as_used(self) -> None:
        with suppress(OSError):
            if self._path.exists():
                self._path.touch()
