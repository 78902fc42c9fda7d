"""The owner's answers and word meanings, and the misses that make gaps."""

import sqlalchemy as sa
from alembic import op

from kibitz.shared.platform.database import RowId

revision = "0025"
down_revision = "0024"


def upgrade() -> None:
    op.create_table(
        "corrections",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("agent", sa.Text, nullable=False, index=True),
        sa.Column("is_meaning", sa.Boolean, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("updated_at", sa.Double, nullable=False),
    )
    op.create_table(
        "correction_wordings",
        sa.Column("correction_id", sa.Text, sa.ForeignKey("corrections.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("digest", sa.Text, nullable=False, index=True),
        sa.Column("message_id", RowId, sa.ForeignKey("messages.id", ondelete="CASCADE"), index=True),
    )
    op.create_table(
        "correction_revisions",
        sa.Column("agent", sa.Text, primary_key=True),
        sa.Column("revision", sa.Text, nullable=False),
    )
    op.create_table(
        "misses",
        sa.Column("id", RowId, primary_key=True),
        sa.Column("turn_id", sa.Text, sa.ForeignKey("turns.id", ondelete="CASCADE"), nullable=False),
        sa.Column("part", sa.Integer, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("agent", sa.Text, nullable=False),
        sa.Column("person", sa.BigInteger, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("gap_id", sa.BigInteger),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("digest", sa.BigInteger, index=True),
        sa.UniqueConstraint("turn_id", "part", name="misses_by_turn"),
        sa.Index("misses_to_count", "status", "gap_id", "person", "at", "agent"),
        sa.Index("misses_by_gap", "gap_id", "status", "at"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "miss_vectors",
        sa.Column("miss_id", RowId, sa.ForeignKey("misses.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("agent", sa.Text, nullable=False),
        sa.Column("vector", sa.LargeBinary, nullable=False),
        sa.Index("miss_vectors_by_agent", "agent", "miss_id"),
    )
