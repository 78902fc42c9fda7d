"""What gateways must push for hand-offs, and the Discord messages that carry staff's words."""

import sqlalchemy as sa
from alembic import op

from kibitz.shared.platform.database import RowId

revision = "0027"
down_revision = "0026"


def upgrade() -> None:
    op.create_table(
        "outbox",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("route", sa.Text, nullable=False),
        sa.Column("handoff_id", sa.Text, nullable=False, index=True),
        sa.Column("message_id", RowId, sa.ForeignKey("messages.id", ondelete="SET NULL"), index=True),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("due_at", sa.Double),
        sa.Column("held_until", sa.Double, nullable=False, server_default="0"),
        sa.Column("attempt", sa.Integer, nullable=False, server_default="0"),
        sa.Column("problem", sa.Text, nullable=False, server_default=""),
        sa.Column("receipt", sa.Text, nullable=False, server_default=""),
        sa.Index("outbox_by_due_at", "due_at"),
    )
    op.add_column("discord_parts", sa.Column("stored_id", sa.Text))
