"""Between the database that the settings name, and a file or a pipe.

The file closes before the database does, so that an interrupted transfer fails, and is rolled back.
"""

import os
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

import sqlalchemy as sa

from kibitz.cli.backup.dump import export_to
from kibitz.cli.backup.file import is_backup
from kibitz.cli.backup.restore import import_from
from kibitz.shared.platform.database import open_database
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.platform.settings import Settings

PIPE = Path("-")


async def export_file(settings: Settings, path: Path) -> Counter[str]:
    async with open_database(settings) as database:
        with _causes_named(f"Cannot write {path}"), _target(path) as target:
            return await database.read(partial(export_to, target))


async def import_file(settings: Settings, path: Path) -> Counter[str]:
    async with open_database(settings) as database:
        with _causes_named(f"Cannot read {path}"), _source(path) as source:
            return await database.transact(partial(import_from, source))


@contextmanager
def _causes_named(file_trouble: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInputError(f"{file_trouble}: {error.strerror}.") from None
    except sa.exc.DBAPIError as error:
        raise InvalidInputError(f"The database cannot be used: {error.orig}. `kibitz doctor` may say more.") from None


def _source(path: Path) -> IO[bytes]:
    return os.fdopen(sys.stdin.fileno(), "rb", closefd=False) if path == PIPE else path.open("rb")


@contextmanager
def _target(path: Path) -> Iterator[IO[bytes]]:
    """An earlier backup stays until the new one is whole and on the disk. Only its owner can read the file."""
    if path == PIPE:
        if sys.stdout.isatty():
            raise InvalidInputError("A backup is not text. Name a file, or send stdout to one.")
        with os.fdopen(sys.stdout.fileno(), "wb", closefd=False) as pipe:
            yield pipe
        return
    if path.exists() and not _may_replace(path):
        raise InvalidInputError(f"{path} exists, and is not an earlier backup. Name another file, or - for stdout.")
    path = path.resolve()
    with tempfile.TemporaryDirectory(prefix=".kibitz-", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def _may_replace(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return not path.stat().st_size or is_backup(file)
