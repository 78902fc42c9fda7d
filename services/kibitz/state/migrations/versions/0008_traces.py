"""The spans of the newest turns."""

import sqlalchemy as sa
from alembic import op

from kibitz.shared.platform.database import RowId

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "span_groups",
        sa.Column("id", RowId, primary_key=True),
        sa.Column("turn_id", sa.Text, sa.ForeignKey("turns.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("trace_id", sa.Text, nullable=False),
        sa.Column("turn_at", sa.Double, nullable=False, index=True),
        sa.Column("content", sa.LargeBinary),
        sa.Column("spans", sa.LargeBinary, nullable=False),
    )
    cutoffs = op.create_table(
        "content_cutoffs",
        sa.Column("scope", sa.Text, primary_key=True),
        sa.Column("until", sa.Double, nullable=False),
    )
    op.bulk_insert(cutoffs, [{"scope": "", "until": 0}])
