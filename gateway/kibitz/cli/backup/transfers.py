"""Moves a backup between the configured database and a file or a pipe.

The file closes before the database does, so that an interrupted transfer fails, and is rolled back.
"""

import asyncio
import os
import signal
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

import sqlalchemy as sa

from kibitz.cli.backup.dump import export_to
from kibitz.cli.backup.file import is_backup
from kibitz.cli.backup.restore import import_from
from kibitz.shared.platform.database import open_database
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.platform.settings import Settings

PIPE = Path("-")


def run_transfer(
    transfer: Callable[[Settings, Path], Coroutine[Any, Any, Counter[str]]], path: Path, verb: str
) -> None:
    """Runs `export_file` or `import_file` as a command, and prints how many rows it moved."""
    # Like Ctrl-C, so that a job which is stopped leaves no half-written file.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    rows = asyncio.run(transfer(Settings.read(), path))
    parts = ", ".join(f"{table} {rows[table]:,}" for table in ("agents", "rooms", "messages", "files"))
    print(f"{verb} {rows.total():,} rows: {parts}.", file=sys.stderr)


async def export_file(settings: Settings, path: Path) -> Counter[str]:
    async with open_database(settings) as database:
        with _errors_translated(f"Cannot write {path}"), _target(path) as target:
            return await database.read(partial(export_to, target))


async def import_file(settings: Settings, path: Path) -> Counter[str]:
    async with open_database(settings) as database:
        with _errors_translated(f"Cannot read {path}"), _source(path) as source:
            return await database.transact(partial(import_from, source))


@contextmanager
def _errors_translated(file_error: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInputError(f"{file_error}: {error.strerror}.") from None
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
        temporary = Path(folder, path.name)
        temporary.touch(0o600)
        with temporary.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)


def _may_replace(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return not path.stat().st_size or is_backup(file)
