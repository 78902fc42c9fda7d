"""Statements that every turn runs. Building one takes SQLAlchemy twenty times as long as SQLite takes to run it."""

import sqlite3
from collections import namedtuple
from collections.abc import Callable
from functools import cached_property
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

Insert = postgresql.Insert | sqlite.Insert
Statement = sa.Select[*tuple[Any, ...]] | sa.sql.dml.UpdateBase

_SQLITE = sqlite.dialect(paramstyle="named")  # type: ignore[no-untyped-call]


class Prepared:
    """Built once, with `sa.bindparam` for what varies. On SQLite it goes straight to the driver.

    So its values must be numbers, text, bytes or None, a boolean comes back as 0 or 1, and `in_` cannot take a list.
    """

    def __init__(self, statement: Statement, on_sqlite: Statement | None = None) -> None:
        self._statement = statement
        self._on_sqlite = statement if on_sqlite is None else on_sqlite
        self._row: Callable[[tuple[Any, ...]], Any] | None = None

    @classmethod
    def inserting(cls, table: sa.Table, finish: Callable[[Insert], Statement]) -> "Prepared":
        """For an insert that needs the dialect's `on_conflict_do_nothing` or `on_conflict_do_update`."""
        return cls(finish(postgresql.insert(table)), finish(sqlite.insert(table)))

    def all(self, connection: sa.Connection, /, **values: object) -> list[Any]:
        """Rows whose columns are attributes."""
        if connection.dialect.name != "sqlite":
            return list(connection.execute(self._statement, values))
        cursor = self._execute(connection, values)
        if self._row is None:
            self._row = namedtuple("Row", [column[0] for column in cursor.description], rename=True)._make  # type: ignore[misc,attr-defined]
        return list(map(self._row, cursor.fetchall()))

    def first(self, connection: sa.Connection, /, **values: object) -> Any:
        rows = self.all(connection, **values)
        return rows[0] if rows else None

    def scalar(self, connection: sa.Connection, /, **values: object) -> Any:
        row = self.first(connection, **values)
        return row and row[0]

    def run(self, connection: sa.Connection, /, **values: object) -> int:
        """Gives the number of rows that it changed."""
        if connection.dialect.name != "sqlite":
            return connection.execute(self._statement, values).rowcount
        return self._execute(connection, values).rowcount

    def _execute(self, connection: sa.Connection, values: dict[str, object]) -> sqlite3.Cursor:
        text, constants = self._compiled
        driver: sqlite3.Connection = connection.connection.driver_connection  # type: ignore[assignment]
        return driver.execute(text, constants | values)

    @cached_property
    def _compiled(self) -> tuple[str, dict[str, object]]:
        compiled = self._on_sqlite.compile(dialect=_SQLITE)
        return str(compiled), {name: bind.value for bind, name in compiled.bind_names.items() if not bind.required}


def bound(*names: str) -> dict[str, sa.BindParameter[Any]]:
    """For the `values` of an insert: each column takes the parameter of its own name."""
    return {name: sa.bindparam(name) for name in names}
