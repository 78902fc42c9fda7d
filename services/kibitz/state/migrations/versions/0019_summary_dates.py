"""A summary keeps the times of its first and last message, so that a recall need not look them up."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    for column, order in (("first_sent_at", "ASC"), ("last_sent_at", "DESC")):
        op.add_column("memory_summaries", sa.Column(column, sa.Double, nullable=False, server_default="0"))
        op.execute(
            f"UPDATE memory_summaries SET {column} = COALESCE((SELECT sent_at FROM messages "
            "WHERE messages.conversation_id = memory_summaries.conversation_id "
            f"AND number BETWEEN first_number AND last_number ORDER BY number {order} LIMIT 1), 0)"
        )
