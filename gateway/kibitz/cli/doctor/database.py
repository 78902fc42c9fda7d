"""Whether this release can use the database."""

import sqlite3
from collections.abc import Sequence
from typing import TypeVar

import sqlalchemy as sa

from kibitz.cli.doctor.findings import Finding
from kibitz.shared.platform.database import Query, open_database
from kibitz.shared.platform.errors import KibitzError, UnavailableError, UnwritableError
from kibitz.shared.platform.settings import Settings
from kibitz.state.health import try_writing
from kibitz.state.migrations.upgrade import known_revisions, revision_of

Found = TypeVar("Found")

# The first with half-precision vectors.
_OLDEST_PGVECTOR = (0, 7)
_PGVECTOR = sa.text("""
    SELECT coalesce(installed_version, default_version) AS version, to_regtype('vector') IS NOT NULL AS is_in_reach,
           (SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = name) AS schema
    FROM pg_available_extensions WHERE name = 'vector'
""")
_MAY_CREATE = sa.text("SELECT has_schema_privilege(current_schema(), 'CREATE')")


async def database(settings: Settings) -> Finding:
    url = settings.database_url or ""
    is_postgres = url.startswith("postgres")
    if not url and not (settings.data_dir / "kibitz.db").exists():
        return Finding("ok", "SQLite, made at the first start. For PostgreSQL, set KIBITZ_DATABASE_URL.")
    advice = "Check the server, and KIBITZ_DATABASE_URL." if is_postgres else "Check the file, or import a backup."
    try:
        async with open_database(settings) as opened:
            finding = await opened.read(_examine)
            revision = await opened.read(revision_of)
            if finding.level == "ok" and revision:
                await opened.transact(try_writing)
            return finding
    except UnwritableError as error:
        return Finding("error", str(error))
    except (UnavailableError, ValueError) as error:
        return Finding("error", f"{str(error).rstrip('.')}. {advice}")
    except (sa.exc.DBAPIError, sqlite3.Error) as error:
        return Finding("error", f"The database cannot be read: {getattr(error, 'orig', error)}. {advice}")


async def read_table(settings: Settings, table: sa.Table, query: Query[Sequence[Found]]) -> Sequence[Found] | None:
    """Empty before the table is made, and None if the database cannot be read."""
    if not settings.database_url and not (settings.data_dir / "kibitz.db").exists():
        return []
    try:
        async with open_database(settings) as opened:
            return await opened.read(lambda db: query(db) if sa.inspect(db).has_table(table.name) else [])
    except (KibitzError, ValueError, sa.exc.DBAPIError, sqlite3.Error):
        return None


def _examine(connection: sa.Connection) -> Finding:
    found, newest = revision_of(connection), known_revisions()[-1]
    is_postgres = connection.dialect.name == "postgresql"
    if is_postgres and (problem := _pgvector_problem(connection)):
        return Finding("error", f"PostgreSQL answers, but {problem}")
    if is_postgres and found != newest and not connection.scalar(_MAY_CREATE):
        return Finding("error", "PostgreSQL answers, but this role may not make tables. Make it the database's owner.")
    kind = "PostgreSQL with pgvector" if is_postgres else "SQLite"
    if found is None:
        return Finding("ok", f"{kind}. Its tables are made at the first start.")
    if found != newest:
        return Finding(
            "ok", f"{kind}, at schema {found}. The next start migrates it to {newest}: `kibitz export` first."
        )
    return Finding("ok", f"{kind}, at schema {found}.")


def _pgvector_problem(connection: sa.Connection) -> str | None:
    extension = connection.execute(_PGVECTOR).one_or_none()
    if extension is None:
        return "lacks the pgvector extension. Install it there."
    if tuple(map(int, extension.version.split(".")[:2])) < _OLDEST_PGVECTOR:
        return f"its pgvector is {extension.version}. Install 0.7 or newer, and run: ALTER EXTENSION vector UPDATE"
    if extension.schema and not extension.is_in_reach:
        return (
            f"pgvector is in the schema {extension.schema}, which this role may not use or which holds another "
            "installation. Grant USAGE on it, or give pgvector a schema of its own."
        )
    if not extension.schema and not _may_create_pgvector(connection):
        return (
            "this role may not switch pgvector on. As an administrator, run in this database: CREATE EXTENSION vector"
        )
    return None


def _may_create_pgvector(connection: sa.Connection) -> bool:
    """It is tried and rolled back, because managed servers have rules of their own for who may do it."""
    trial = connection.begin_nested()
    try:
        connection.execute(sa.text("CREATE EXTENSION IF NOT EXISTS vector"))
    except sa.exc.ProgrammingError:
        return False
    finally:
        trial.rollback()
    return True
