"""Files under `indexes/` in the data folder. Any of them may be missing or damaged, and is then built again."""

import hashlib
import logging
import os
import shutil
import sys
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

import numpy as np

from kibitz.shared.agents.agent import Agent
from kibitz.shared.models.encoders.encoder import Encoder
from kibitz.shared.platform.array_serialization import Given, Kind, Stored, flatten, restore
from kibitz.shared.platform.private_files import make_private_file

log = logging.getLogger(__name__)

_LIBRARIES = ("bm25s", "faiss-cpu", "numpy", "pystemmer", "rapidfuzz")
# The one in service, and either its successor or the one that running turns still pin.
_VERSIONS_KEPT = 2
_UNUSED_SECONDS = 30 * 86_400


@dataclass(frozen=True)
class IndexFolder:
    """One service's cached indexes of one version of a catalog. With no folder, nothing is saved. Methods block."""

    folder: Path | None = None

    def load_or_build(self, kind: type[Kind], build: Callable[[], Kind], given: Given) -> Kind:
        if (value := self.load(kind, given)) is None:
            self.save(value := build(), given)
        return value

    def load(self, kind: type[Kind], given: Given) -> Kind | None:
        if self.folder is None:
            return None
        path = self.folder / f"{kind.__name__}.npz"
        try:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
                if arrays.zip is None or arrays.zip.testzip():
                    raise ValueError("a checksum is wrong")
                value = restore(kind, arrays, given)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except Exception as error:  # A damaged archive raises errors with no narrower base.
            log.warning("%s cannot be used, and is built again: %s", path, error)
            return None
        with suppress(OSError):
            os.utime(self.folder)
        return value

    def save(self, value: Stored, given: Given) -> None:
        if self.folder is None:
            return
        unfinished = self.folder / f"{uuid.uuid4().hex}.unfinished.npz"
        try:
            make_private_file(unfinished)
            np.savez(unfinished, allow_pickle=False, **flatten(value, given))
            unfinished.replace(self.folder / f"{type(value).__name__}.npz")
            _drop_unused(self.folder)
        except OSError as error:
            log.warning("An index cannot be kept in %s, so the next start builds it again: %s", self.folder, error)
            with suppress(OSError):
                unfinished.unlink()


NOT_CACHED = IndexFolder()


class IndexCache:
    def __init__(self, data_dir: Path, package: str) -> None:
        self._root = data_dir / "indexes"
        self._package = package
        # Now, for after an upgrade the files are no longer the code that this process runs.
        self._code = _digest(_source_digest(package), _source_digest("kibitz.shared"), _versions())

    def of(self, agent: Agent, encoder: Encoder) -> IndexFolder:
        """The folder's name covers all that goes into it. A catalog names its rows by their digests."""
        inputs = agent.model_dump_json(include={"catalog", "language"}), encoder.name, str(encoder.dimensions)
        return IndexFolder(self._root / f"{_digest(self._package, agent.name)}-{_digest(self._code, *inputs)}")


def _drop_unused(newest: Path) -> None:
    owner = newest.name.partition("-")[0]
    # Another process may be dropping the same ones.
    with suppress(FileNotFoundError):
        used_at = {folder: folder.stat().st_mtime for folder in newest.parent.iterdir() if folder != newest}
        earlier = sorted((folder for folder in used_at if folder.name.startswith(owner)), key=used_at.__getitem__)
        abandoned = [folder for folder in used_at if used_at[folder] < time.time() - _UNUSED_SECONDS]
        for folder in {*earlier[::-1][_VERSIONS_KEPT - 1 :], *abandoned}:
            shutil.rmtree(folder, ignore_errors=True)


@cache
def _source_digest(package: str) -> str:
    """Of its code and its word lists."""
    digest = hashlib.sha256()
    for path in sorted(Path(str(files(package))).rglob("*.*")):
        if path.suffix in (".py", ".toml", ".yaml"):
            digest.update(path.read_bytes())
    return digest.hexdigest()


@cache
def _versions() -> str:
    return " ".join([sys.version, *map(version, _LIBRARIES)])


def _digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:32]
