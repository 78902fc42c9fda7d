"""Records which replica holds each sandbox."""

import sqlalchemy as sa

from kibitz.code_exec.sandboxes.pool import SandboxOwner
from kibitz.code_exec.tables import sandbox_holders as holders
from kibitz.shared.platform.database import insert


def holder_of(connection: sa.Connection, owner: SandboxOwner) -> str | None:
    return connection.scalars(sa.select(holders.c.replica).filter_by(**owner._asdict())).first()


def claim(connection: sa.Connection, owner: SandboxOwner, replica: str, dead_holder: str | None) -> str:
    """Gives the holder, which is another replica if that one claimed it first."""
    row = insert(connection, holders).values(**owner._asdict(), replica=replica)
    winner = sa.case((holders.c.replica == dead_holder, replica), else_=holders.c.replica)
    claiming = row.on_conflict_do_update(index_elements=holders.primary_key, set_={"replica": winner})
    return str(connection.scalar(claiming.returning(holders.c.replica)))


def holders_for(connection: sa.Connection, user: str) -> list[str]:
    return list(connection.scalars(sa.select(holders.c.replica).distinct().where(holders.c.user_id == user)))


def withdraw(connection: sa.Connection, owner: SandboxOwner) -> None:
    connection.execute(holders.delete().filter_by(**owner._asdict()))


def forget(connection: sa.Connection, user: str) -> None:
    connection.execute(holders.delete().where(holders.c.user_id == user))
