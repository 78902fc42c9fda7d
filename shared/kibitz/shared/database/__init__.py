"""SQLite or PostgreSQL behind one door. Queries are plain synchronous SQLAlchemy Core."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Protocol, TypeVar

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql
from sqlalchemy.dialects import sqlite as sqlite_dialect

from kibitz.shared.errors import InvalidInputError
from kibitz.shared.settings import Settings

Result = TypeVar("Result")
Query = Callable[[sa.Connection], Result]

# SQLite numbers rows by itself only in a column declared INTEGER.
RowId = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


class Database(Protocol):
    async def transact(self, query: Query[Result], *, brief: bool = False, urgent: bool = False) -> Result:
        """Runs the function in one transaction. A `brief` one touches a few rows, and may run on the event loop.

        An `urgent` one goes ahead of those that wait for a connection to a server.
        """

    async def read(self, query: Query[Result], *, brief: bool = False) -> Result:
        """Runs a function that writes nothing, on one snapshot. It waits for no writer."""

    async def purge(self) -> None:
        """Takes what was deleted out of the database's files too, as far as a client can."""

    async def close(self) -> None: ...


def insert(connection: sa.Connection, table: sa.Table) -> postgresql.Insert | sqlite_dialect.Insert:
    """An insert that knows `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return postgresql.insert(table) if connection.dialect.name == "postgresql" else sqlite_dialect.insert(table)


@asynccontextmanager
async def open_database(settings: Settings) -> AsyncIterator[Database]:
    """Connects at the first query."""
    try:
        url = sa.make_url(settings.database_url or "sqlite://")
    except (ValueError, sa.exc.ArgumentError):
        raise InvalidInputError(
            "KIBITZ_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:PORT/NAME."
        ) from None
    database: Database
    if url.get_backend_name() == "sqlite":
        from kibitz.shared.database.sqlite import Sqlite

        database = Sqlite(Path(url.database) if url.database else settings.data_dir / "kibitz.db")
    else:
        from kibitz.shared.database.postgres import Postgres

        database = Postgres(url)
    try:
        yield database
    finally:
        await database.close()
