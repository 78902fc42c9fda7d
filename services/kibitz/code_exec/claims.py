"""Which replica holds whose sandbox."""

import sqlalchemy as sa

from kibitz.code_exec.sandboxes.pool import SandboxOwner
from kibitz.code_exec.tables import sandbox_holders as holders
from kibitz.shared.platform.database import insert

_OWNED = (holders.c.user_id == sa.bindparam("user")) & (holders.c.conversation_id == sa.bindparam("conversation"))
_HOLDER = sa.select(holders.c.replica).where(_OWNED)


def holder_of(connection: sa.Connection, owner: SandboxOwner) -> str | None:
    holder: str | None = connection.scalar(_HOLDER, {"user": owner.user, "conversation": owner.conversation_id})
    return holder


def claim(connection: sa.Connection, owner: SandboxOwner, replica: str, dead_holder: str | None) -> str:
    """Gives the holder, which is another replica if that one claimed it first."""
    row = insert(connection, holders).values(user_id=owner.user, conversation_id=owner.conversation_id, replica=replica)
    winner = sa.case((holders.c.replica == dead_holder, replica), else_=holders.c.replica)
    claiming = row.on_conflict_do_update(index_elements=holders.primary_key, set_={"replica": winner})
    return str(connection.scalar(claiming.returning(holders.c.replica)))


def holders_for(connection: sa.Connection, user: str) -> list[str]:
    return list(connection.scalars(sa.select(holders.c.replica).distinct().where(holders.c.user_id == user)))


def withdraw(connection: sa.Connection, owner: SandboxOwner) -> None:
    connection.execute(holders.delete().where(_OWNED), {"user": owner.user, "conversation": owner.conversation_id})


def forget(connection: sa.Connection, user: str) -> None:
    connection.execute(holders.delete().where(holders.c.user_id == user))
