from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from kibitz.shared.errors import InvalidInputError

_LOCK_ID = int.from_bytes(b"kibitz")


def upgrade(connection: sa.Connection) -> None:
    """Brings the schema up to date. Replicas that start together take turns."""
    if connection.dialect.name == "postgresql":
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK_ID)))
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    found = MigrationContext.configure(connection).get_current_revision()
    if found and found not in known:
        raise InvalidInputError(
            f"The database has schema {found}, and this Kibitz knows only up to {max(known)}. Upgrade Kibitz."
        )
    command.upgrade(config, "head")
