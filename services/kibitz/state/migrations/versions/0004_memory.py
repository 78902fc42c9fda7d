"""What agents remember."""

import sqlalchemy as sa
from alembic import op
from pgvector.sqlalchemy import HALFVEC

revision = "0004"
down_revision = "0003"

RowId = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "memory_people",
        sa.Column("user_digest", sa.Text, primary_key=True),
        sa.Column("epoch", sa.Integer, nullable=False),
        sa.Column("mode", sa.Integer, nullable=False),
    )
    op.create_table(
        "memory_cursors",
        sa.Column("room_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("read_up_to", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "memory_shelves",
        sa.Column("id", RowId, primary_key=True),
        sa.Column("agent", sa.Text, nullable=False),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("version", sa.Integer, nullable=False, server_default="0"),
        sa.Column("newest_id", sa.BigInteger, nullable=False, server_default="0"),
        sa.Column("embedded_up_to", sa.BigInteger, nullable=False, server_default="0"),
        sa.Column("encoder", sa.Text, nullable=False, server_default=""),
        sa.UniqueConstraint("owner", "agent", "channel", "kind", name="memory_shelves_by_place"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "memory_entries",
        sa.Column("id", RowId, primary_key=True),
        sa.Column("shelf_id", RowId, sa.ForeignKey("memory_shelves.id", ondelete="CASCADE"), nullable=False),
        sa.Column("user_id", sa.Text, nullable=False),
        sa.Column("speaker_name", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("said_at", sa.Double, nullable=False),
        sa.Column("personal", sa.Boolean, nullable=False),
        sa.Column("room_id", sa.BigInteger),
        sa.Column("message_id", sa.Text),
        sa.Column("conversation_id", sa.Text),
        sa.Column("awaits_sleep", sa.Boolean, nullable=False),
        sa.Column("outdated", sa.Boolean, nullable=False),
        sa.Column("topic", sa.Text, nullable=False),
        sa.Column("from_tool", sa.Boolean, nullable=False),
        sa.Column("preference", sa.LargeBinary),
        sa.Index("memory_entries_by_shelf", "shelf_id", "id"),
        sa.Index("memory_entries_by_user", "user_id", "shelf_id"),
        sa.Index("memory_entries_by_message", "room_id", "message_id"),
        sa.Index(
            "memory_entries_awaiting_sleep",
            "shelf_id",
            postgresql_where=sa.text("awaits_sleep"),
            sqlite_where=sa.text("awaits_sleep = 1"),
        ),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "memory_sources",
        sa.Column("entry_id", RowId, sa.ForeignKey("memory_entries.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("room_id", sa.BigInteger, primary_key=True),
        sa.Column("message_id", sa.Text, primary_key=True),
        sa.Index("memory_sources_by_message", "room_id", "message_id"),
    )
    op.create_table(
        "memory_vectors",
        sa.Column("entry_id", RowId, sa.ForeignKey("memory_entries.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("shelf_id", sa.BigInteger, nullable=False),
        sa.Column("signs", sa.LargeBinary, nullable=False),
        sa.Column("vector", HALFVEC().with_variant(sa.LargeBinary(), "sqlite"), nullable=False),
        sa.Index("memory_vectors_by_shelf", "shelf_id", "entry_id", postgresql_include=["signs"]),
    )
    op.create_table(
        "memory_summaries",
        sa.Column("conversation_id", sa.Text, primary_key=True),
        sa.Column("first_number", sa.BigInteger, nullable=False),
        sa.Column("last_number", sa.BigInteger, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
    )
    op.create_table(
        "memory_sleeps",
        sa.Column("agent", sa.Text, primary_key=True),
        sa.Column("sleeper", sa.Text, nullable=False, server_default=""),
        sa.Column("leased_until", sa.Double, nullable=False, server_default="0"),
        sa.Column("rested_at", sa.Double, nullable=False),
        sa.Column("report", sa.LargeBinary),
    )
    op.create_table(
        "memory_changes",
        sa.Column("id", RowId, primary_key=True),
        sa.Column("agent", sa.Text, nullable=False, index=True),
        sa.Column("user_id", sa.Text, nullable=False, index=True),
        sa.Column("change", sa.LargeBinary, nullable=False),
    )
