"""Checks and errors for a database that is full or read-only."""

import os

import sqlalchemy as sa

from kibitz.shared.platform.errors import UnwritableError

# Kept free, so that the turns which were acknowledged can end, and people can be erased.
_RESERVE_BYTES = 2**20


def disk_full() -> UnwritableError:
    return UnwritableError("The database's disk is full, so nothing can be stored until there is room on it.")


def read_only() -> UnwritableError:
    return UnwritableError("The database is read-only, so nothing can be stored.")


def check_disk_space(connection: sa.Connection) -> None:
    """SQLite writes on in its log's old pages after the disk has filled. A server's disk cannot be seen from here."""
    if connection.dialect.name == "sqlite" and is_disk_full(connection.engine.url.database or "."):
        raise disk_full()


def is_disk_full(path: str | os.PathLike[str]) -> bool:
    disk = os.statvfs(path)
    # A file system that does not know its size says 0.
    return disk.f_blocks > 0 and disk.f_bavail * disk.f_frsize < _RESERVE_BYTES
