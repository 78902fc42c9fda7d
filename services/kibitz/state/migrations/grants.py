"""Supabase grants every new table to the roles of its public web API, whose key is in every visitor's browser."""

from collections.abc import Iterable

import sqlalchemy as sa

_WEB_ROLES = sa.text("SELECT rolname FROM pg_roles WHERE rolname IN ('anon', 'authenticated')")


def web_roles(connection: sa.Connection) -> list[str]:
    return list(connection.scalars(_WEB_ROLES)) if connection.dialect.name == "postgresql" else []


def revoke(connection: sa.Connection, tables: Iterable[str], roles: list[str]) -> None:
    names = ", ".join(map(connection.dialect.identifier_preparer.quote, tables))
    connection.execute(sa.text(f"REVOKE ALL ON {names} FROM {', '.join(roles)}"))
