"""Finds out whether the database takes writes, by making one."""

import asyncio
import math
import os
import time

import sqlalchemy as sa

from kibitz.shared.platform.database import Database
from kibitz.shared.platform.database.disk_space import check_disk_space
from kibitz.shared.platform.errors import UnwritableError
from kibitz.state.tables import blobs

# About what a turn stores. It is random, for PostgreSQL would compress anything else.
_TRIAL_BYTES = 32 * 1024
_CACHED_SECONDS = 1


def try_writing(connection: sa.Connection) -> None:
    """Raises `UnwritableError`, here or at the commit. It leaves nothing behind."""
    check_disk_space(connection)
    name = os.urandom(16).hex()
    connection.execute(blobs.insert().values(digest=name, stored_at=0, content=os.urandom(_TRIAL_BYTES)))
    connection.execute(blobs.delete().where(blobs.c.digest == name))


class StorageCheck:
    """Caches its result for a moment, since anyone may ask for readiness."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._trying = asyncio.Lock()
        self._tried_at = -math.inf
        self._fault = ""

    async def check(self) -> None:
        async with self._trying:
            if time.monotonic() - self._tried_at > _CACHED_SECONDS:
                try:
                    await self._database.transact(try_writing)
                    self._fault = ""
                except UnwritableError as error:
                    self._fault = str(error)
                self._tried_at = time.monotonic()
        if self._fault:
            raise UnwritableError(self._fault)
