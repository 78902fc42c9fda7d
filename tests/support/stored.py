"""Reads back whatever a database holds, by asking the database for its tables."""

import re

import sqlalchemy as sa


def _rows(connection):
    found = {}
    for name in sa.inspect(connection).get_table_names():
        if re.fullmatch(r"search_index_\d+", name):
            continue  # SQLite cannot list a full-text index. It keeps that in other tables, which are read.
        cells = (cell for row in connection.execute(sa.text(f'SELECT * FROM "{name}"')) for cell in row)
        found[name] = " ".join(
            bytes(cell).decode(errors="replace") if isinstance(cell, bytes | memoryview) else str(cell)
            for cell in cells
        )
    return found


async def everything_in(host):
    """The text of each table and, on SQLite, of each file, with its indexes and free pages."""
    files = {path.name: path.read_bytes().decode("latin-1") for path in host.settings.data_dir.glob("kibitz.db*")}
    return await host.database.read(_rows) | files
