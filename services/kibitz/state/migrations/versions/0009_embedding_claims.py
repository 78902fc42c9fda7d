"""Which texts are being embedded, so that replicas share the work."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "embedding_claims",
        sa.Column("encoder", sa.Text, primary_key=True),
        sa.Column("digest", sa.LargeBinary, primary_key=True),
        sa.Column("lapses_at", sa.Float, nullable=False),
    )
