"""Runs the migrations."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import sqlalchemy as sa

from kibitz.shared.platform.errors import InvalidInputError

REVISION_TABLE = "alembic_version"
DERIVED_TABLES = ("search_entries", "search_blocks")
"""They fill themselves from the others, and are in no backup."""
_FOLDER = Path(__file__).parent
_LOCK_ID = int.from_bytes(b"kibitz")
_WEB_ROLES = sa.text("SELECT rolname FROM pg_roles WHERE rolname IN ('anon', 'authenticated')")


def upgrade(connection: sa.Connection, to: str = "head") -> None:
    """Brings the schema up to date, or up to a revision."""
    lock_schema(connection)
    if revision_of(connection) == known_revisions()[-1]:
        return
    # Slow to import, and most starts have nothing to migrate.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    command.upgrade(config, to)
    # Supabase grants every new table to the roles of its public web API, whose key is in every visitor's browser.
    if connection.dialect.name == "postgresql" and (roles := connection.scalars(_WEB_ROLES).all()):
        names = map(connection.dialect.identifier_preparer.quote, [REVISION_TABLE, *_row_counts(to)])
        connection.execute(sa.text(f"REVOKE ALL ON {', '.join(names)} FROM {', '.join(roles)}"))


def initial_row_counts(revision: str) -> Mapping[str, int]:
    """Of the tables that a backup holds."""
    return {name: count for name, count in _row_counts(revision).items() if name not in DERIVED_TABLES}


@cache
def _row_counts(revision: str) -> Mapping[str, int]:
    """Every table that the migrations make, with the number of rows that they put into it."""
    with sa.create_engine("sqlite://", poolclass=sa.NullPool).begin() as model:
        upgrade(model, revision)
        names = [name for name in sa.inspect(model).get_table_names() if name != REVISION_TABLE]
        return {name: len(model.execute(sa.select(1).select_from(sa.table(name))).all()) for name in names}


def lock_schema(connection: sa.Connection) -> None:
    """Until the transaction ends, replicas that start together wait for this one."""
    if connection.dialect.name == "postgresql":
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK_ID)))


def revision_of(connection: sa.Connection) -> str | None:
    """Nothing for a new database. One from a newer release is refused."""
    if not sa.inspect(connection).has_table(REVISION_TABLE):
        return None
    found: str | None = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
    if found and found not in (known := known_revisions()):
        raise InvalidInputError(
            f"The database has schema {found}, and this Kibitz knows only up to {known[-1]}. Upgrade Kibitz."
        )
    return found


def known_revisions() -> list[str]:
    """The oldest first. A migration's file is named for its revision."""
    return sorted(path.name.partition("_")[0] for path in (_FOLDER / "versions").glob("[0-9]*.py"))
