"""People, rooms, messages, turns, agents, and the cache of embeddings."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

RowId = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    if op.get_bind().dialect.name == "postgresql":
        op.execute("CREATE EXTENSION IF NOT EXISTS vector")
    op.create_table(
        "erasures",
        sa.Column("user_digest", sa.Text, primary_key=True),
        sa.Column("epoch", sa.Integer, nullable=False),
        sa.Column("unconfirmed_user", sa.Text),
        sa.Column("announce_at", sa.Double, index=True),
    )
    op.create_table(
        "rooms",
        sa.Column("id", RowId, primary_key=True),
        sa.Column("agent", sa.Text, nullable=False),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("last_number", sa.BigInteger, nullable=False),
        sa.Column("announce_at", sa.Double, index=True),
        sa.UniqueConstraint("owner", "agent", "name", name="rooms_by_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "conversations",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("room_id", RowId, sa.ForeignKey("rooms.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("head_turn_id", sa.Text),
        sa.Column("reset_number", sa.BigInteger, nullable=False, server_default="0"),
    )
    op.create_table(
        "messages",
        sa.Column("id", RowId, primary_key=True),
        sa.Column("room_id", RowId, sa.ForeignKey("rooms.id", ondelete="CASCADE"), nullable=False),
        sa.Column("number", sa.BigInteger, nullable=False),
        sa.Column("given_id", sa.Text, nullable=False),
        sa.Column("conversation_id", sa.Text),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("user_id", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("reply_to", sa.Text, nullable=False),
        sa.Column("addressed", sa.Boolean, nullable=False),
        sa.Column("sent_at", sa.Double, nullable=False),
        sa.UniqueConstraint("room_id", "number", name="messages_by_number"),
        sa.UniqueConstraint("room_id", "given_id", name="messages_by_given_id"),
        sa.Index("messages_by_conversation", "conversation_id", "room_id", "number"),
        sa.Index("messages_by_user", "user_id", "sent_at"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "turns",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("conversation_id", sa.Text, sa.ForeignKey("conversations.id", ondelete="CASCADE")),
        sa.Column("message_id", RowId, sa.ForeignKey("messages.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("reply_id", RowId, sa.ForeignKey("messages.id", ondelete="SET NULL"), index=True),
        sa.Column("parent_id", sa.Text),
        sa.Column("agent_version", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("attempt", sa.Integer, nullable=False),
        sa.Column("leased_until", sa.Double, nullable=False),
        sa.Column("announce_at", sa.Double, index=True),
        sa.Column("confirms_delivery", sa.Boolean, nullable=False),
        sa.Column("options", sa.LargeBinary, nullable=False),
        sa.Column("outcome", sa.LargeBinary),
        sa.Column("traceparent", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("ended_at", sa.Double),
        sa.Index("turns_in_line", "conversation_id", "status", "message_id"),
    )
    op.create_table(
        "steps",
        sa.Column("turn_id", sa.Text, sa.ForeignKey("turns.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("result", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "files",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("room_id", RowId, sa.ForeignKey("rooms.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("user_id", sa.Text, nullable=False, index=True),
        sa.Column("message_id", RowId, sa.ForeignKey("messages.id", ondelete="CASCADE"), index=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("media_type", sa.Text, nullable=False),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("stored_at", sa.Double, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "settings",
        sa.Column("user_id", sa.Text, primary_key=True),
        sa.Column("agent", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
    )
    op.create_table(
        "blobs",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("stored_at", sa.Double, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "agent_versions",
        sa.Column("version", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("stored_at", sa.Double, nullable=False),
        sa.Column("definition", sa.Text, nullable=False),
    )
    op.create_table(
        "agent_blobs",
        sa.Column("version", sa.Text, sa.ForeignKey("agent_versions.version", ondelete="CASCADE"), primary_key=True),
        sa.Column("digest", sa.Text, sa.ForeignKey("blobs.digest"), primary_key=True),
    )
    op.create_table(
        "agents",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("version", sa.Text, sa.ForeignKey("agent_versions.version"), nullable=False),
        sa.Column("files_version", sa.Text),
    )
    op.create_table(
        "embeddings",
        sa.Column("encoder", sa.Text, primary_key=True),
        sa.Column("digest", sa.LargeBinary, primary_key=True),
        sa.Column("vector", sa.LargeBinary, nullable=False),
    )
