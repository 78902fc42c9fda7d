"""SQLite or PostgreSQL behind one door. Queries are plain synchronous SQLAlchemy Core, and never block the loop."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Protocol, TypeVar

import asyncpg
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from kibitz.shared.errors import InvalidInputError, UnavailableError
from kibitz.shared.settings import Settings

Result = TypeVar("Result")
Query = Callable[[sa.Connection], Result]

# SQLite numbers rows by itself only in a column declared INTEGER.
RowId = sa.BigInteger().with_variant(sa.Integer(), "sqlite")

# A frozen replica must not keep a room locked.
_POSTGRES_SETTINGS = {"idle_in_transaction_session_timeout": "30s"}


class Database(Protocol):
    async def transact(self, query: Query[Result]) -> Result:
        """Runs the function in one transaction."""

    async def read(self, query: Query[Result]) -> Result:
        """Runs a function that writes nothing, on one snapshot. It waits for no writer."""

    async def purge(self) -> None:
        """Takes what was deleted out of the database's files too, as far as a client can."""

    async def close(self) -> None: ...


def insert(connection: sa.Connection, table: sa.Table) -> postgresql.Insert | sqlite.Insert:
    """An insert that knows `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return postgresql.insert(table) if connection.dialect.name == "postgresql" else sqlite.insert(table)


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
        database = _Sqlite(Path(url.database) if url.database else settings.data_dir / "kibitz.db")
    else:
        database = _Postgres(url)
    try:
        yield database
    finally:
        await database.close()


def _may_pass(error: BaseException | None) -> bool:
    """Whether the server or the disk is at fault, rather than our query."""
    if isinstance(error, sqlite3.Error):
        return isinstance(error, sqlite3.OperationalError) and error.sqlite_errorcode != sqlite3.SQLITE_ERROR
    # Connection, deadlock, resources, shutdown and system errors.
    return str(getattr(error, "sqlstate", None) or "08").startswith(("08", "40", "53", "57", "58"))


@contextmanager
def _translated_errors() -> Iterator[None]:
    try:
        yield
    except sa.exc.DBAPIError as error:
        if error.connection_invalidated or _may_pass(error.orig):
            raise UnavailableError(f"The database is unavailable: {error.orig}") from error
        raise
    except (OSError, asyncpg.PostgresError, sa.exc.TimeoutError) as error:
        raise UnavailableError(f"The database is unavailable: {error}") from error


class _Sqlite:
    """A whole transaction is one hop to a thread, where an asynchronous driver would hop for every statement."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._engine = sa.create_engine(
            "sqlite://", creator=self._connect, poolclass=sa.QueuePool, hide_parameters=True
        )
        self._writer = ThreadPoolExecutor(1, "sqlite-writer")
        self._readers = ThreadPoolExecutor(2, "sqlite-reader")

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        connection = sqlite3.connect(self._path, timeout=30, isolation_level=None, check_same_thread=False)
        connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA foreign_keys=ON")
        connection.execute("PRAGMA secure_delete=ON")
        return connection

    def _run(self, begin: str, query: Query[Result]) -> Result:
        with _translated_errors(), self._engine.begin() as connection:
            connection.exec_driver_sql(begin)
            return query(connection)

    async def transact(self, query: Query[Result]) -> Result:
        # Taking the write lock first makes another process wait for it, where an upgrade would fail.
        return await asyncio.get_running_loop().run_in_executor(self._writer, self._run, "BEGIN IMMEDIATE", query)

    async def read(self, query: Query[Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._readers, self._run, "BEGIN", query)

    async def purge(self) -> None:
        def empty_the_log() -> None:
            with _translated_errors(), self._engine.connect() as connection:
                if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                    raise UnavailableError(
                        "Another program is holding the database open, so its log cannot be emptied."
                    )

        await asyncio.get_running_loop().run_in_executor(self._writer, empty_the_log)

    async def close(self) -> None:
        for threads in (self._writer, self._readers):
            await asyncio.to_thread(threads.shutdown)
        self._engine.dispose()


class _Postgres:
    def __init__(self, url: sa.URL) -> None:
        # Handed to asyncpg whole, so that libpq's options such as `sslmode` work.
        dsn = url.set(drivername="postgresql").render_as_string(hide_password=False)
        self._engine = create_async_engine(
            "postgresql+asyncpg://",
            async_creator=lambda: asyncpg.connect(dsn, timeout=10, server_settings=_POSTGRES_SETTINGS),
            pool_size=10,
            max_overflow=0,
            hide_parameters=True,
        )
        self._snapshots = self._engine.execution_options(isolation_level="REPEATABLE READ")

    async def transact(self, query: Query[Result]) -> Result:
        return await self._run(self._engine, query)

    async def read(self, query: Query[Result]) -> Result:
        return await self._run(self._snapshots, query)

    @staticmethod
    async def _run(engine: AsyncEngine, query: Query[Result]) -> Result:
        with _translated_errors():
            async with engine.begin() as connection:
                return await connection.run_sync(query)

    async def purge(self) -> None:
        """That is the work of the server's own vacuum."""

    async def close(self) -> None:
        await self._engine.dispose()
