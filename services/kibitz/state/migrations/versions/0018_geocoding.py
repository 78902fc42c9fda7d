"""Geocoders are paced and cached for the whole deployment."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.create_table(
        "geocoder_queues",
        sa.Column("server", sa.Text, primary_key=True),
        sa.Column("free_at", sa.Float, nullable=False),
        sa.Column("ends_at", sa.Float, nullable=False),
        sa.Column("paused_until", sa.Float, nullable=False),
        sa.Column("slots", sa.JSON, nullable=False),
    )
    op.create_table(
        "geocoder_answers",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("asked_at", sa.Float, nullable=False, index=True),
        sa.Column("encrypted", sa.LargeBinary, nullable=False),
    )
