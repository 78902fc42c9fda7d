"""What agents learn from people's messages, and what an erasure needs in order to reach it."""

import time

import sqlalchemy as sa
from alembic import op

from kibitz.shared.platform.database import RowId

revision = "0021"
down_revision = "0020"


def _of_lesson() -> sa.Column[int]:
    return sa.Column("revision", RowId, sa.ForeignKey("lessons.revision", ondelete="CASCADE"), primary_key=True)


def upgrade() -> None:
    op.add_column("erasures", sa.Column("erased_at", sa.Double))
    op.execute(sa.table("erasures", sa.column("erased_at", sa.Double)).update().values(erased_at=time.time()))
    op.create_table(
        "lessons",
        sa.Column("revision", RowId, primary_key=True),
        sa.Column("id", sa.Text, nullable=False, index=True, unique=True),
        sa.Column("agent", sa.Text, nullable=False),
        sa.Column("room_agent", sa.Text, nullable=False),
        sa.Column("room_owner", sa.Text, nullable=False),
        sa.Column("room_name", sa.Text, nullable=False, index=True),
        sa.Column("parent", sa.Text, nullable=False, index=True),
        sa.Column("link", sa.Text, nullable=False),
        sa.Column("origin", sa.Text, nullable=False),
        sa.Column("is_known", sa.Boolean, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("learned_at", sa.Double, nullable=False),
        sa.Column("characters", sa.Integer, nullable=False),
        sa.Column("parts", sa.LargeBinary, nullable=False),
        sa.Index("lessons_by_agent", "agent", "revision", "characters"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "lesson_messages",
        _of_lesson(),
        sa.Column("message_id", sa.Text, primary_key=True, index=True),
        sa.Column("user_id", sa.Text, primary_key=True, index=True),
    )
    op.create_table(
        "lesson_readings",
        sa.Column("lesson_id", sa.Text, primary_key=True),
        sa.Column("turn_id", sa.Text, sa.ForeignKey("turns.id", ondelete="CASCADE"), primary_key=True, index=True),
    )
    op.create_table("forgotten_messages", sa.Column("digest", sa.Text, primary_key=True))
    op.create_table(
        "lesson_vectors",
        _of_lesson(),
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("vectors", sa.LargeBinary, nullable=False),
    )
