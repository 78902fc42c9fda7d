"""Which turns were told which memories, and which uploads wait for their message."""

import sqlalchemy as sa
from alembic import op

from kibitz.shared.platform.database import RowId

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_table(
        "memory_recalls",
        sa.Column("turn_id", sa.Text, sa.ForeignKey("turns.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("source", sa.Text, primary_key=True),
        sa.Index("memory_recalls_by_source", "source"),
    )
    op.create_table(
        "memory_unrecorded_recalls",
        sa.Column("turn_id", sa.Text, sa.ForeignKey("turns.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("room_id", sa.BigInteger, nullable=False, index=True),
        sa.Column("ended_at", sa.Double, nullable=False),
    )
    op.execute(
        "INSERT INTO memory_unrecorded_recalls SELECT turns.id, room_id, ended_at"
        " FROM turns JOIN messages ON messages.id = turns.message_id WHERE status = 'replied'"
    )
    op.create_table(
        "memory_retractions",
        sa.Column("id", RowId, primary_key=True),
        sa.Column("retraction", sa.LargeBinary, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "unattached_uploads",
        sa.Column("file_id", sa.Text, sa.ForeignKey("files.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("uploaded_at", sa.Double, nullable=False),
    )
