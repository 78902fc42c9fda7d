"""Each person's erasure epoch, and their choice about being remembered."""

from collections.abc import Iterable
from typing import NamedTuple

import sqlalchemy as sa

from kibitz.contracts.stored.v1.memory_pb2 import MEMORY_MODE_OFF, MEMORY_MODE_ON, MemoryMode
from kibitz.memory_sleep.tables import people
from kibitz.shared.platform.database import insert
from kibitz.shared.platform.database.prepared import Prepared, one_of
from kibitz.shared.platform.users import user_digest

_LOCK_ID = int.from_bytes(b"memory")
_KNOWN = Prepared(sa.select(people).where(one_of(people.c.user_digest, "digests")))


class Person(NamedTuple):
    epoch: int = 0
    mode: MemoryMode = MEMORY_MODE_ON

    def may_keep(self, epoch: int) -> bool:
        """Whether something that was read in that epoch may be stored now."""
        return self.epoch == epoch and self.mode != MEMORY_MODE_OFF


def look_up(connection: sa.Connection, users: Iterable[str]) -> dict[str, Person]:
    digests = {user: user_digest(user) for user in set(users)}
    rows = _KNOWN.all(connection, digests=list(digests.values()))
    known = {row.user_digest: Person(row.epoch, row.mode) for row in rows}
    return {user: known.get(digest, Person()) for user, digest in digests.items()}


def put(connection: sa.Connection, user: str, person: Person) -> None:
    storing = insert(connection, people).values(user_digest=user_digest(user), **person._asdict())
    connection.execute(storing.on_conflict_do_update(index_elements=["user_digest"], set_=person._asdict()))


def hold_off_erasure(connection: sa.Connection) -> None:
    """Comes first in a transaction that writes, so that what it checks stays true. SQLite has one writer anyway."""
    if connection.dialect.name == "postgresql":
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock_shared(_LOCK_ID)))


def hold_off_writers(connection: sa.Connection) -> None:
    """Comes first in a transaction that erases."""
    if connection.dialect.name == "postgresql":
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK_ID)))
