"""A file's content. SQLite writes a whole row to change any of it, so only the first part is in the file's own."""

import sqlalchemy as sa

from kibitz.contracts.v1.state_pb2 import FilePart
from kibitz.shared.agents.turns.file_parts import PART_BYTES
from kibitz.shared.platform.database import insert
from kibitz.shared.platform.errors import NotFoundError
from kibitz.state.tables import file_parts, files


def add_part(connection: sa.Connection, part: FilePart) -> None:
    row = {"file_id": part.file_id, "start": part.start, "content": part.content}
    try:
        connection.execute(insert(connection, file_parts).on_conflict_do_nothing(), row)
    except sa.exc.IntegrityError:
        raise NotFoundError("The file was deleted while it was being stored.") from None


def part_of(connection: sa.Connection, file_id: str, start: int) -> bytes:
    later = sa.select(file_parts.c.content).filter_by(file_id=file_id, start=start)
    return connection.scalar(later if start else sa.select(files.c.content).filter_by(id=file_id)) or b""


def content_of(connection: sa.Connection, file_id: str) -> bytes:
    """As much as is stored, which after a crash may not be all."""
    if len(first := part_of(connection, file_id, 0)) < PART_BYTES:
        return first
    later = sa.select(file_parts.c.content).filter_by(file_id=file_id).order_by(file_parts.c.start)
    return b"".join([first, *connection.scalars(later)])
