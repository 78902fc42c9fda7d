"""Conversations in which someone has asked for a person."""

import sqlalchemy as sa
from alembic import op

from kibitz.shared.platform.database import RowId

revision = "0023"
down_revision = "0022"


def _message(name: str, on_delete: str, nullable: bool = True) -> sa.Column[int]:
    return sa.Column(name, RowId, sa.ForeignKey("messages.id", ondelete=on_delete), nullable=nullable, index=True)


def upgrade() -> None:
    op.create_table(
        "handoffs",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("room_id", RowId, nullable=False, index=True),
        sa.Column("conversation_id", sa.Text, nullable=False, index=True),
        sa.Column("user_id", sa.Text, nullable=False, index=True),
        _message("request_id", "CASCADE", nullable=False),
        _message("last_id", "SET NULL"),
        _message("address_id", "SET NULL"),
        sa.Column("language", sa.Text, nullable=False),
        sa.Column("opened_at", sa.Double, nullable=False),
        sa.Column("changed_at", sa.Double, nullable=False),
        sa.Column("is_quiet", sa.Boolean, nullable=False),
        sa.Column("waiting_since", sa.Double),
        sa.Column("expires_at", sa.Double, index=True),
        sa.Column("closed_at", sa.Double),
        sa.Column("closed_by", sa.Text),
        sa.Index("handoffs_in_order", "closed_at", "opened_at", "id"),
    )
