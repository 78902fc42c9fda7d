"""Who is connected to an agent's plugins, and which events they have been told."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "plugin_visits",
        sa.Column("user_id", sa.Text, primary_key=True),
        sa.Column("agent", sa.Text, primary_key=True),
        sa.Column("channel", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("roles", sa.JSON, nullable=False),
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("notes", sa.JSON, nullable=False),
        sa.Column("patience", sa.Float, nullable=False),
        sa.Column("ends_at", sa.Float, index=True),
    )
    op.create_table(
        "plugin_events_told",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("told_at", sa.Float, nullable=False, index=True),
    )
