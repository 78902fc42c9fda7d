"""What model calls cost each day, and turns by their status."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "spending",
        sa.Column("day", sa.Integer, primary_key=True),
        sa.Column("payer", sa.Text, primary_key=True),
        sa.Column("model_calls", sa.BigInteger, nullable=False),
        sa.Column("input_tokens", sa.BigInteger, nullable=False),
        sa.Column("output_tokens", sa.BigInteger, nullable=False),
    )
    op.create_index("turns_by_status", "turns", ["status", "message_id"])
