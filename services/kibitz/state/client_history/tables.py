"""The digests by which a resent history finds its turn."""

import sqlalchemy as sa

from kibitz.shared.platform.database import RowId
from kibitz.state.tables import metadata

exchanges = sa.Table(
    "exchanges",
    metadata,
    sa.Column("turn_id", sa.Text, sa.ForeignKey("turns.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("room_id", RowId, nullable=False, index=True),
    # The turn before it, or empty. Unlike `parent_id`, it leads on past a reset or an imported history.
    sa.Column("previous_id", sa.Text, nullable=False),
    # As in the messages `ExchangeDigest`, `ClientHistory` and `ImportedHistory`.
    sa.Column("asked", sa.LargeBinary, nullable=False),
    sa.Column("said", sa.LargeBinary, nullable=False),
    sa.Column("reply", sa.LargeBinary),
    sa.Column("caller", sa.LargeBinary, nullable=False),
    sa.Column("opening_turn_id", sa.Text, nullable=False),
    # Nothing has been said in its room since.
    sa.Column("is_last", sa.Boolean, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Index("exchanges_by_history", "asked", "reply", "is_last", "created_at"),
    sa.Index("exchanges_by_message", "said", "reply", "created_at"),
)
