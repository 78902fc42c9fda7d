"""A file is stored in parts, because turns wait for each write, and SQLite writes a whole row to change any of it."""

import hashlib
from dataclasses import dataclass
from typing import Self

import sqlalchemy as sa

from kibitz.shared.database import insert
from kibitz.shared.errors import NotFoundError
from kibitz.state.tables import files
from kibitz.state.uploads.tables import file_parts

PART_BYTES = 512 * 1024


@dataclass(frozen=True)
class Content:
    whole: bytes
    digest: bytes

    @classmethod
    def of(cls, whole: bytes) -> Self:
        return cls(whole, hashlib.sha256(whole).digest())

    def part(self, start: int) -> bytes:
        return self.whole[start : start + PART_BYTES]

    @property
    def later_starts(self) -> range:
        return range(PART_BYTES, len(self.whole), PART_BYTES)


def add_part(connection: sa.Connection, file_id: str, content: Content, start: int) -> None:
    row = {"file_id": file_id, "start": start, "content": content.part(start)}
    try:
        connection.execute(insert(connection, file_parts).on_conflict_do_nothing(), row)
    except sa.exc.IntegrityError:
        raise NotFoundError("The file was deleted while it was being stored.") from None


def content_of(connection: sa.Connection, file_id: str) -> bytes:
    """As much as is stored, which after a crash may not be all."""
    first = connection.scalar(sa.select(files.c.content).filter_by(id=file_id)) or b""
    if len(first) < PART_BYTES:
        return first
    later = sa.select(file_parts.c.content).filter_by(file_id=file_id).order_by(file_parts.c.start)
    return b"".join([first, *connection.scalars(later)])
