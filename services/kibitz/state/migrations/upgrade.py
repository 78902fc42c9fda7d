from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from kibitz.shared.errors import InvalidInputError

_LOCK_ID = int.from_bytes(b"kibitz")


def upgrade(connection: sa.Connection, to: str = "head") -> None:
    """Brings the schema up to date, or up to a revision."""
    take_turns(connection)
    revision_of(connection)
    command.upgrade(_config(connection), to)


def take_turns(connection: sa.Connection) -> None:
    """Until the transaction ends, replicas that start together wait for this one."""
    if connection.dialect.name == "postgresql":
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK_ID)))


def revision_of(connection: sa.Connection) -> str | None:
    """Nothing for a new database. One from a newer release is refused."""
    found, known = MigrationContext.configure(connection).get_current_revision(), known_revisions()
    if found and found not in known:
        raise InvalidInputError(
            f"The database has schema {found}, and this Kibitz knows only up to {known[-1]}. Upgrade Kibitz."
        )
    return found


def known_revisions() -> list[str]:
    """The oldest first."""
    return sorted(script.revision for script in ScriptDirectory.from_config(_config(None)).walk_revisions())


def _config(connection: sa.Connection | None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config
