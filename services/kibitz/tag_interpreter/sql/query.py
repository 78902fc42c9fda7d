"""Runs a model's SQL, read-only and with a time limit."""

import sqlite3
import time
from collections.abc import Mapping
from contextlib import closing

from kibitz.shared.agents.tags import DatabaseOptions
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.tag_interpreter.sql.tables import CATALOG, CatalogTable, SqlTable

MAX_VALUE_BYTES = 200_000
_MAX_SHOWN_CHARACTERS = 300
_INSTRUCTIONS_BETWEEN_CHECKS = 100
_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}


def run_query(
    sql: str, tables: Mapping[str, SqlTable], catalog: CatalogTable | None, limits: DatabaseOptions
) -> tuple[SqlTable, bool]:
    """The rows, and whether there were more. Blocks."""
    with closing(sqlite3.connect(":memory:")) as connection:
        try:
            if catalog:
                connection.deserialize(catalog.database)
            for name, table in tables.items():
                table.load(connection, name)
            _restrict(connection, limits.seconds)
            cursor = connection.execute(sql)
            rows = [list(map(_shown, row)) for _, row in zip(range(limits.rows + 1), cursor, strict=False)]
        except sqlite3.Error as error:
            raise InvalidInputError(_cause(error, [*tables, *([CATALOG] if catalog else [])], limits)) from None
        if cursor.description is None:
            raise InvalidInputError("The request holds no SELECT statement.")
        return SqlTable([column[0] for column in cursor.description], rows[: limits.rows]), len(rows) > limits.rows


def _restrict(connection: sqlite3.Connection, seconds: float) -> None:
    due = time.monotonic() + seconds
    connection.set_progress_handler(lambda: time.monotonic() > due, _INSTRUCTIONS_BETWEEN_CHECKS)
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    connection.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY)


def _shown(value: object) -> str:
    text = "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)
    return text if len(text) <= _MAX_SHOWN_CHARACTERS else text[:_MAX_SHOWN_CHARACTERS] + "…"


def _cause(error: sqlite3.Error, tables: list[str], limits: DatabaseOptions) -> str:
    if str(error) == "interrupted":
        return f"The request took longer than {limits.seconds:g} s."
    if "authoriz" in str(error):
        return "The tables are read-only: only SELECT is allowed."
    if str(error).startswith("no such table"):
        return f"SQLite: {error}. The tables are: {', '.join(tables) or 'none'}."
    return f"SQLite: {error}"
