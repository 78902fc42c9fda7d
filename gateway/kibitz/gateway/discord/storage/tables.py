"""The gateway's tables. They hold no text and no user id. Rows about a person go with their turn or room."""

import sqlalchemy as sa

from kibitz.shared.platform.database import RowId

metadata = sa.MetaData()

# The columns of `state` that the foreign keys refer to.
_of_state = sa.MetaData()
_turn_id = sa.Table("turns", _of_state, sa.Column("id", sa.Text, primary_key=True)).c.id
_room_id = sa.Table("rooms", _of_state, sa.Column("id", RowId, primary_key=True)).c.id

servers = sa.Table(
    "discord_servers",
    metadata,
    sa.Column("id", sa.BigInteger, primary_key=True, autoincrement=False),
    # Every message of the server up to this id has been looked at.
    sa.Column("read_up_to", sa.BigInteger, nullable=False),
)

channels = sa.Table(
    "discord_channels",
    metadata,
    sa.Column("id", sa.BigInteger, primary_key=True, autoincrement=False),
    # The newest message that was stored, run as a command or refused.
    sa.Column("read_up_to", sa.BigInteger, nullable=False),
    # The message which says that the bot listens here.
    sa.Column("notice_id", sa.BigInteger),
    # Set for a direct message's channel, whose id leads to a person.
    sa.Column("room_id", RowId, sa.ForeignKey(_room_id, ondelete="CASCADE"), index=True),
    # A thread's channel, or a channel's server.
    sa.Column("parent_id", sa.BigInteger, index=True),
)

replies = sa.Table(
    "discord_replies",
    metadata,
    sa.Column("turn_id", sa.Text, sa.ForeignKey(_turn_id, ondelete="CASCADE"), primary_key=True),
    # One replica at a time writes a reply.
    sa.Column("held_until", sa.Double, nullable=False),
    sa.Column("delivered", sa.Boolean, nullable=False),
)

parts = sa.Table(
    "discord_parts",
    metadata,
    sa.Column("message_id", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("turn_id", sa.Text, sa.ForeignKey(_turn_id, ondelete="CASCADE"), nullable=False, index=True),
    # Which of the reply's messages it is: "text0", "cards0", "files0".
    sa.Column("slot", sa.Text, nullable=False),
    # Set if it carries no reply of the turn's, but this message of the hand-off that the turn opened.
    sa.Column("stored_id", sa.Text),
)

commands = sa.Table(
    "discord_commands",
    metadata,
    # A typed command that a replica has taken on. It is kept for about an hour.
    sa.Column("message_id", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("claimed_at", sa.Double, nullable=False),
)
