"""The tables of `memory_sleep`. Times are seconds since the epoch."""

import sqlalchemy as sa
from pgvector.sqlalchemy import HALFVEC

from kibitz.shared.platform.database import RowId

metadata = sa.MetaData()

# A table of `state`, declared only so that rows here are deleted with their turn.
_turn_id = sa.Table("turns", sa.MetaData(), sa.Column("id", sa.Text, primary_key=True)).c.id

people = sa.Table(
    "memory_people",
    metadata,
    # A digest, so that not even the id of an erased person stays.
    sa.Column("user_digest", sa.Text, primary_key=True),
    sa.Column("epoch", sa.Integer, nullable=False),
    # A `MemoryMode`.
    sa.Column("mode", sa.Integer, nullable=False),
)

cursors = sa.Table(
    "memory_cursors",
    metadata,
    sa.Column("room_id", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("read_up_to", sa.BigInteger, nullable=False),
    # Where the room ended when a message in it was last edited or deleted.
    sa.Column("changed_up_to", sa.BigInteger, nullable=False, server_default="0"),
)

# One kind of entry, from one channel or from all of one person's private chats. In SQL a partition is a "shelf".
partitions = sa.Table(
    "memory_shelves",
    metadata,
    sa.Column("id", RowId, primary_key=True),
    sa.Column("agent", sa.Text, nullable=False),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("channel", sa.Text, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    # Moves when anything is deleted, and so tells a replica to build its index again.
    sa.Column("version", sa.Integer, nullable=False, server_default="0"),
    sa.Column("newest_id", sa.BigInteger, nullable=False, server_default="0"),
    sa.Column("embedded_up_to", sa.BigInteger, nullable=False, server_default="0"),
    sa.Column("encoder", sa.Text, nullable=False, server_default=""),
    sa.UniqueConstraint("owner", "agent", "channel", "kind", name="memory_shelves_by_place"),
    sqlite_autoincrement=True,
)

entries = sa.Table(
    "memory_entries",
    metadata,
    sa.Column("id", RowId, primary_key=True),
    sa.Column(
        "shelf_id", RowId, sa.ForeignKey("memory_shelves.id", ondelete="CASCADE"), key="partition_id", nullable=False
    ),
    # Whose words it is, or was made from.
    sa.Column("user_id", sa.Text, nullable=False),
    sa.Column("speaker_name", sa.Text, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("said_at", sa.Double, nullable=False),
    # It may be about its speaker: a message that was said to the bot, or a memory about the person.
    sa.Column("personal", sa.Boolean, nullable=False),
    # Of a message.
    sa.Column("room_id", sa.BigInteger),
    sa.Column("message_id", sa.Text),
    sa.Column("conversation_id", sa.Text),
    sa.Column("awaits_sleep", sa.Boolean, nullable=False),
    sa.Column("outdated", sa.Boolean, nullable=False),
    # Of a memory or a sentiment.
    sa.Column("topic", sa.Text, nullable=False),
    sa.Column("from_tool", sa.Boolean, nullable=False),
    # A `Constraint` message.
    sa.Column("preference", sa.LargeBinary),
    sa.Index("memory_entries_by_shelf", "partition_id", "id"),
    sa.Index("memory_entries_by_user", "user_id", "partition_id"),
    sa.Index("memory_entries_by_message", "room_id", "message_id"),
    sa.Index(
        "memory_entries_awaiting_sleep",
        "partition_id",
        postgresql_where=sa.text("awaits_sleep"),
        sqlite_where=sa.text("awaits_sleep = 1"),
    ),
    sqlite_autoincrement=True,
)

sources = sa.Table(
    "memory_sources",
    metadata,
    sa.Column("entry_id", RowId, sa.ForeignKey("memory_entries.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("room_id", sa.BigInteger, primary_key=True),
    sa.Column("message_id", sa.Text, primary_key=True),
    sa.Index("memory_sources_by_message", "room_id", "message_id"),
)

vectors = sa.Table(
    "memory_vectors",
    metadata,
    sa.Column("entry_id", RowId, sa.ForeignKey("memory_entries.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("shelf_id", sa.BigInteger, key="partition_id", nullable=False),
    # One bit for each dimension, which is all that a search reads of most rows.
    sa.Column("signs", sa.LargeBinary, nullable=False),
    sa.Column("vector", HALFVEC().with_variant(sa.LargeBinary(), "sqlite"), nullable=False),
    sa.Index("memory_vectors_by_shelf", "partition_id", "entry_id", postgresql_include=["signs"]),
)

summaries = sa.Table(
    "memory_summaries",
    metadata,
    sa.Column("conversation_id", sa.Text, primary_key=True),
    # Its sources are the conversation's messages between these two numbers.
    sa.Column("first_number", sa.BigInteger, nullable=False),
    sa.Column("last_number", sa.BigInteger, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("first_sent_at", sa.Double, nullable=False, server_default="0"),
    sa.Column("last_sent_at", sa.Double, nullable=False, server_default="0"),
)

sleeps = sa.Table(
    "memory_sleeps",
    metadata,
    sa.Column("agent", sa.Text, primary_key=True),
    sa.Column("sleeper", sa.Text, nullable=False, server_default=""),
    sa.Column("leased_until", sa.Double, nullable=False, server_default="0"),
    # The scheduled sleeps up to this time are done.
    sa.Column("rested_at", sa.Double, nullable=False),
    # A `SleepReport` message, without its changes.
    sa.Column("report", sa.LargeBinary),
)

changes = sa.Table(
    "memory_changes",
    metadata,
    sa.Column("id", RowId, primary_key=True),
    sa.Column("agent", sa.Text, nullable=False, index=True),
    sa.Column("user_id", sa.Text, nullable=False, index=True),
    # A `SleepChange` message.
    sa.Column("change", sa.LargeBinary, nullable=False),
)

# The entries that each turn was given, and so may have repeated.
recalls = sa.Table(
    "memory_recalls",
    metadata,
    sa.Column("turn_id", sa.Text, sa.ForeignKey(_turn_id, ondelete="CASCADE"), primary_key=True),
    # A digest of a source message's room and id. It outlasts the entry, which another may have superseded.
    sa.Column("source", sa.Text, primary_key=True),
    sa.Index("memory_recalls_by_source", "source"),
)

# Turns that are older than that table.
unrecorded_recalls = sa.Table(
    "memory_unrecorded_recalls",
    metadata,
    sa.Column("turn_id", sa.Text, sa.ForeignKey(_turn_id, ondelete="CASCADE"), primary_key=True),
    sa.Column("room_id", sa.BigInteger, nullable=False, index=True),
    sa.Column("ended_at", sa.Double, nullable=False),
)

# Written as entries are deleted, and kept until `state` has carried them out.
retractions = sa.Table(
    "memory_retractions",
    metadata,
    sa.Column("id", RowId, primary_key=True),
    # A `Retraction` message.
    sa.Column("retraction", sa.LargeBinary, nullable=False),
    sqlite_autoincrement=True,
)
