"""Writes out every row of one snapshot."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import IO

import sqlalchemy as sa

from kibitz.cli.backup import schema
from kibitz.cli.backup.file import End, Header, Line, Row, TableStart, codec_of, write_lines
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.state.migrations.upgrade import revision_of

_BATCH_BYTES = 8 * 2**20
_BATCH_ROWS = 1000


def export_to(target: IO[bytes], connection: sa.Connection) -> Counter[str]:
    """Gives the number of rows in each table. The schema stays as it is, however old."""
    schema.allow_idling(connection)
    revision = revision_of(connection)
    if revision is None:
        raise InvalidInputError("Kibitz has stored nothing here. Check KIBITZ_DATA_DIR and KIBITZ_DATABASE_URL.")
    counts: Counter[str] = Counter()

    def lines() -> Iterator[Line]:
        yield Header(revision=revision, made_at=datetime.now(UTC).isoformat(timespec="seconds"))
        for table in schema.tables_at(revision, connection):
            yield TableStart(table=table.name, columns=table.columns.keys(), last_id=schema.last_id(table, connection))
            for row in _rows(table, connection):
                counts[table.name] += 1
                yield row
        yield End(end=True, rows=counts.total())

    try:
        write_lines(lines(), target)
    except OSError as error:
        raise InvalidInputError(f"The export stopped: {error.strerror or error}.") from None
    return counts


def _rows(table: sa.Table, connection: sa.Connection) -> Iterator[Row]:
    """Page by page, because the driver's cursor reads 50 rows ahead however large they are."""
    encoders = [codec_of(column, connection.dialect.name).encode for column in table.columns]
    key = list(table.primary_key)
    query = first = table.select().order_by(*key).limit(_batch_size(table, connection))
    while rows := connection.execute(query).all():
        for row in rows:
            yield [None if value is None else encode(value) for encode, value in zip(encoders, row, strict=True)]
        query = first.where(sa.tuple_(*key) > tuple(rows[-1]._mapping[column] for column in key))


def _batch_size(table: sa.Table, connection: sa.Connection) -> int:
    """A thousand vectors fit in memory at once, and a thousand files do not."""
    binary = [column for column in table.columns if isinstance(column.type, sa.LargeBinary)]
    longest = sum(connection.scalar(sa.select(sa.func.max(sa.func.length(column)))) or 0 for column in binary)
    return max(1, min(_BATCH_ROWS, _BATCH_BYTES // (longest + 1)))
