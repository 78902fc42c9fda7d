"""Which manifest each agent belongs to, and which agents a server is serving."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.create_table(
        "agent_homes",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("real_path", sa.Text, nullable=False),
        sa.Column("database", sa.Text, nullable=False),
    )
    op.create_table(
        "agent_holds",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("database", sa.Text, nullable=False),
        sa.Column("held_until", sa.Double, nullable=False),
    )
