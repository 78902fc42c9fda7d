"""A recall need not ask `state`: a summary keeps its messages' times, and a room's cursor notes the last edit."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"

_SUMMARIZED = (
    "FROM messages WHERE messages.conversation_id = memory_summaries.conversation_id "
    "AND number BETWEEN first_number AND last_number"
)


def upgrade() -> None:
    op.add_column("memory_cursors", sa.Column("changed_up_to", sa.BigInteger, nullable=False, server_default="0"))
    # Earlier releases did not show a summary whose messages were all deleted, and it must not come back.
    op.execute(f"DELETE FROM memory_summaries WHERE NOT EXISTS (SELECT 1 {_SUMMARIZED} AND role != 'blank')")
    for column, order in (("first_sent_at", "ASC"), ("last_sent_at", "DESC")):
        op.add_column("memory_summaries", sa.Column(column, sa.Double, nullable=False, server_default="0"))
        sent_at = f"SELECT sent_at {_SUMMARIZED} ORDER BY number {order} LIMIT 1"
        op.execute(f"UPDATE memory_summaries SET {column} = ({sent_at})")
