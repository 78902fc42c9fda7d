"""The tables as the database itself describes them, so that a new one needs no code here."""

import sqlalchemy as sa

from kibitz.state.migrations.upgrade import DERIVED_TABLES, REVISION_TABLE, initial_row_counts

_SQLITE_SEQUENCES = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))


def tables_at(revision: str, connection: sa.Connection) -> list[sa.Table]:
    """In the order of their foreign keys. Another program's tables in the same database are left out."""
    metadata = sa.MetaData()
    metadata.reflect(connection, only=list(initial_row_counts(revision)))
    for table in metadata.tables.values():
        for column in table.columns:
            if isinstance(column.type, sa.JSON):
                column.type = sa.JSON(none_as_null=bool(column.nullable))
    return metadata.sorted_tables


def drop(tables: list[sa.Table], connection: sa.Connection) -> None:
    others = [sa.Table(name, sa.MetaData()) for name in (*DERIVED_TABLES, REVISION_TABLE)]
    for table in [*others, *reversed(tables)]:
        connection.execute(sa.schema.DropTable(table, if_exists=True))


def last_id(table: sa.Table, connection: sa.Connection) -> int:
    if connection.dialect.name == "sqlite":
        return connection.scalar(sa.select(_SQLITE_SEQUENCES.c.seq).filter_by(name=table.name)) or 0
    sequence = _sequence_of(table, connection)
    return (connection.scalar(sa.text(f"SELECT last_value FROM {sequence} WHERE is_called")) or 0) if sequence else 0


def continue_ids(table: sa.Table, last: int, connection: sa.Connection) -> None:
    """New rows get ids above `last`, and above every row's."""
    if connection.dialect.name == "sqlite":
        if last > last_id(table, connection):
            connection.execute(_SQLITE_SEQUENCES.delete().filter_by(name=table.name))
            connection.execute(_SQLITE_SEQUENCES.insert().values(name=table.name, seq=last))
    elif sequence := _sequence_of(table, connection):
        highest = max(last, connection.scalar(sa.select(sa.func.max(table.autoincrement_column))) or 0)
        # After a restart in the same transaction, a rollback undoes `setval` too.
        connection.execute(sa.text(f"ALTER SEQUENCE {sequence} RESTART"))
        if highest:
            connection.execute(sa.text(f"SELECT setval('{sequence}', {highest})"))


def _sequence_of(table: sa.Table, connection: sa.Connection) -> str | None:
    column = table.autoincrement_column
    if column is None:
        return None
    sequence: str | None = connection.scalar(sa.select(sa.func.pg_get_serial_sequence(table.name, column.name)))
    return sequence


def allow_idling(connection: sa.Connection) -> None:
    """Lifts PostgreSQL's limit on an idle transaction, since the file may be a slow pipe."""
    if connection.dialect.name == "postgresql":
        connection.execute(sa.text("SET LOCAL idle_in_transaction_session_timeout = 0"))
