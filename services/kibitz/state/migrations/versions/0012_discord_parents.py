"""What each of Discord's channels is in, so that it is forgotten with that."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("discord_channels", sa.Column("parent_id", sa.BigInteger))
    op.create_index("ix_discord_channels_parent_id", "discord_channels", ["parent_id"])
