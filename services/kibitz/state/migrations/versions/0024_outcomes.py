"""Each turn's result, ratings, clicks and spending, and their daily totals.

Whether an older reply answered its question cannot be told any more, so its result is "unrecorded".
"""

import sqlalchemy as sa
from alembic import op

from kibitz.shared.platform.database import RowId

revision = "0024"
down_revision = "0023"

_USAGE = ("model_calls", "input_tokens", "output_tokens")


def _of_turn() -> sa.Column[str]:
    return sa.Column("turn_id", sa.Text, sa.ForeignKey("turns.id", ondelete="CASCADE"), primary_key=True)


def _counts(*names: str) -> list[sa.Column[int]]:
    return [sa.Column(name, sa.BigInteger, nullable=False, server_default="0") for name in names]


def _day_and_agent() -> list[sa.schema.SchemaItem]:
    return [sa.Column("day", sa.Integer, primary_key=True), sa.Column("agent", sa.Text, primary_key=True)]


def upgrade() -> None:
    op.create_table(
        "turn_outcomes",
        sa.Column("id", RowId, primary_key=True),
        sa.Column("turn_id", sa.Text, sa.ForeignKey("turns.id", ondelete="CASCADE"), nullable=False),
        sa.Column("conversation_id", sa.Text, nullable=False),
        sa.Column("agent", sa.Text, nullable=False),
        sa.Column("ended_at", sa.Double, nullable=False),
        sa.Column("result", sa.Text, nullable=False),
        sa.Column("has_reply", sa.Boolean, nullable=False),
        sa.Column("rating", sa.Integer, nullable=False, server_default="0"),
        sa.Column("choices", sa.Integer, nullable=False, server_default="0"),
        sa.Column("is_counted", sa.Boolean, nullable=False, server_default=sa.false()),
        sqlite_autoincrement=True,
    )
    op.execute(
        """INSERT INTO turn_outcomes (turn_id, conversation_id, agent, ended_at, result, has_reply)
        SELECT t.id, coalesce(t.conversation_id, ''), r.agent, coalesce(t.ended_at, t.created_at),
            CASE t.status WHEN 'failed' THEN 'failed' WHEN 'cancelled' THEN 'stopped' ELSE 'unrecorded' END,
            t.status = 'replied'
        FROM turns t JOIN messages m ON m.id = t.message_id JOIN rooms r ON r.id = m.room_id
        WHERE t.status = 'replied' OR t.status != 'pending' AND m.addressed
        ORDER BY coalesce(t.ended_at, t.created_at)"""
    )
    op.create_index("turn_outcomes_by_turn", "turn_outcomes", ["turn_id"], unique=True)
    op.create_index("turn_outcomes_by_conversation", "turn_outcomes", ["conversation_id", "ended_at"])
    op.create_index("turn_outcomes_by_time", "turn_outcomes", ["ended_at"])
    op.create_index("turn_outcomes_by_agent", "turn_outcomes", ["agent", "ended_at"])
    op.create_index("turn_outcomes_by_result", "turn_outcomes", ["result", "ended_at", "agent"])
    for name, columns, where in [
        ("turn_outcomes_by_rating", ["rating", "ended_at"], sa.text("rating != 0")),
        ("turn_outcomes_to_count", ["id"], ~sa.column("is_counted", sa.Boolean)),
    ]:
        op.create_index(name, "turn_outcomes", columns, sqlite_where=where, postgresql_where=where)
    op.create_table(
        "ratings",
        _of_turn(),
        sa.Column("user_id", sa.Text, primary_key=True, index=True),
        sa.Column("rating", sa.Integer, nullable=False),
        sa.Column("comment", sa.Text, nullable=False),
        sa.Column("rated_at", sa.Double, nullable=False),
    )
    op.create_table(
        "link_clicks",
        _of_turn(),
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("target", sa.Text, primary_key=True),
    )
    op.create_table("turn_spending", _of_turn(), *_counts(*_USAGE))
    op.create_table(
        "daily_totals",
        *_day_and_agent(),
        *_counts("conversations", "replies", "rated_up", "rated_down", "choices"),
        *_counts("answered", "not_known", "nothing_fits", "not_understood", "handed_over", "failed", "stopped"),
        *_counts("asked_back", "noted", "small_talk", "unrecorded", "product_clicks", "cart_clicks", "citation_clicks"),
    )
    op.create_table(
        "daily_spending", *_day_and_agent(), sa.Column("model", sa.Text, primary_key=True), *_counts(*_USAGE)
    )
    op.execute(
        """INSERT INTO daily_spending (day, agent, model, model_calls, input_tokens, output_tokens)
        SELECT day, '', '', model_calls, input_tokens, output_tokens FROM spending WHERE payer = ''"""
    )
