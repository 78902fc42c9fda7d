"""PostgreSQL, through asyncpg."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import asyncpg
import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from kibitz.shared.platform.database import Query, Result
from kibitz.shared.platform.database.disk_space import disk_full, read_only
from kibitz.shared.platform.database.postgres_connection import Connector
from kibitz.shared.platform.database.postgres_url import PostgresUrl
from kibitz.shared.platform.errors import UnavailableError

# Connection, deadlock, resources, shutdown and system errors, for which our query is not at fault.
_PASSING_STATES = ("08", "40", "53", "57", "58")
_DISK_FULL, _READ_ONLY = "53100", "25006"
_MISREAD_STATES = ("08P01", "22P03")
_READ_ONLY_SETTINGS = ("default_transaction_read_only", "in_hot_standby")
# SQLAlchemy wraps the driver's errors only once a connection is set up, and the server can die before that.
_WHILE_CONNECTING = (
    OSError,
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    sa.exc.TimeoutError,
)
_CONNECTIONS = 10
_QUEUE_SECONDS = 30


class Postgres:
    def __init__(self, url: PostgresUrl) -> None:
        self._engine = create_async_engine(
            "postgresql+asyncpg://",
            async_creator=Connector(url).connect,
            pool_size=_CONNECTIONS,
            max_overflow=0,
            # So that the connections which a burst opened fall idle.
            pool_use_lifo=True,
            hide_parameters=True,
        )
        sa.event.listen(self._engine.sync_engine, "checkout", _check_out)
        sa.event.listen(self._engine.sync_engine, "checkin", _check_in)
        sa.event.listen(self._engine.sync_engine, "handle_error", _reconnect_if_read_only)
        sa.event.listen(self._engine.sync_engine, "handle_error", _reconnect_if_out_of_step)
        self._snapshots = self._engine.execution_options(isolation_level="REPEATABLE READ")
        # Queries queue here and not at the pool, so that an urgent one gets the next connection that comes free.
        self._slots = asyncio.Semaphore(_CONNECTIONS)

    async def transact(self, query: Query[Result], *, brief: bool = False, urgent: bool = False) -> Result:
        return await (self._run if urgent else self._run_queued)(self._engine, query)

    async def read(self, query: Query[Result], *, brief: bool = False) -> Result:
        return await self._run_queued(self._snapshots, query)

    async def _run_queued(self, engine: AsyncEngine, query: Query[Result]) -> Result:
        try:
            async with asyncio.timeout(_QUEUE_SECONDS):
                await self._slots.acquire()
        except TimeoutError:
            raise UnavailableError(f"The database is unavailable: no connection in {_QUEUE_SECONDS} s.") from None
        try:
            return await self._run(engine, query)
        finally:
            self._slots.release()

    @staticmethod
    async def _run(engine: AsyncEngine, query: Query[Result]) -> Result:
        with _translated_errors():
            async with engine.begin() as connection:
                return await connection.run_sync(query)

    async def purge(self) -> None:
        """That is the work of the server's own vacuum."""

    async def close(self) -> None:
        await self._engine.dispose()


def _check_out(connection: Any, *_: object) -> None:
    """The pool replaces a closed one. Unlike a ping this costs no round trip, for the driver has seen the server go."""
    driver = connection.driver_connection
    if driver.is_closed():
        raise sa.exc.DisconnectionError
    if driver.is_pooled:
        driver.keep_open()


def _check_in(connection: Any, record: sa.pool.ConnectionPoolEntry) -> None:
    """Kept in the pool, a read-only connection would refuse a turn after the database takes writes again.

    PostgreSQL 14 and later report these settings unasked, so the check costs no round trip. A pooler reports those
    of the first session that it ever had.
    """
    if connection is None or (driver := connection.driver_connection).is_closed():
        return
    if driver.is_pooled:
        driver.close_when_idle()
    elif any(getattr(driver.get_settings(), name, "off") == "on" for name in _READ_ONLY_SETTINGS):
        record.invalidate()


def _reconnect_if_read_only(context: sa.engine.ExceptionContext) -> None:
    """After a failover, the same address leads to the server that takes writes.

    A pooler, too, drops the session of a client that leaves in the middle of a transaction.
    """
    if getattr(context.original_exception, "sqlstate", None) == _READ_ONLY:
        context.is_disconnect = True


def _reconnect_if_out_of_step(context: sa.engine.ExceptionContext) -> None:
    """Behind a pooler only we remember a statement's types, and another replica's migration may have changed them."""
    error = context.original_exception
    if isinstance(error, BufferError) or getattr(error, "sqlstate", None) in _MISREAD_STATES:
        context.is_disconnect = True


@contextmanager
def _translated_errors() -> Iterator[None]:
    try:
        yield
    except sa.exc.DBAPIError as error:
        state = str(getattr(error.orig, "sqlstate", None) or "08")
        if state in (_DISK_FULL, _READ_ONLY):
            raise (disk_full() if state == _DISK_FULL else read_only()) from error
        if error.connection_invalidated or state.startswith(_PASSING_STATES):
            raise UnavailableError(f"The database is unavailable: {error.orig}") from error
        raise
    except (*_WHILE_CONNECTING, BufferError) as error:
        raise UnavailableError(f"The database is unavailable: {error}") from error
