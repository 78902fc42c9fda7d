"""How far Discord has been read, and which of its messages belong to which turn."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    row_id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.create_table(
        "discord_servers",
        sa.Column("id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("read_up_to", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "discord_channels",
        sa.Column("id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("read_up_to", sa.BigInteger, nullable=False),
        sa.Column("notice_id", sa.BigInteger),
        sa.Column("room_id", row_id, sa.ForeignKey("rooms.id", ondelete="CASCADE"), index=True),
    )
    op.create_table(
        "discord_replies",
        sa.Column("turn_id", sa.Text, sa.ForeignKey("turns.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("held_until", sa.Double, nullable=False),
        sa.Column("delivered", sa.Boolean, nullable=False),
    )
    op.create_table(
        "discord_parts",
        sa.Column("message_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("turn_id", sa.Text, sa.ForeignKey("turns.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("slot", sa.Text, nullable=False),
    )
