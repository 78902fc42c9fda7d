"""The tables of the span store."""

import sqlalchemy as sa

from kibitz.shared.platform.database import RowId
from kibitz.state.tables import turns

metadata = sa.MetaData()

EVERYONE = ""

span_groups = sa.Table(
    "span_groups",
    metadata,
    sa.Column("id", RowId, primary_key=True),
    sa.Column("turn_id", sa.Text, sa.ForeignKey(turns.c.id, ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("trace_id", sa.Text, nullable=False),
    # When the turn was stored, so that its groups leave the history together.
    sa.Column("turn_at", sa.Double, nullable=False, index=True),
    # Both as in `SpanGroup`.
    sa.Column("content", sa.LargeBinary),
    sa.Column("spans", sa.LargeBinary, nullable=False),
)

content_cutoffs = sa.Table(
    "content_cutoffs",
    metadata,
    # A user's digest, or `EVERYONE`. That row always exists: storing and forgetting take turns by locking it.
    sa.Column("scope", sa.Text, primary_key=True),
    # A turn that began before this may have read what has been forgotten, so its spans keep no content.
    sa.Column("until", sa.Double, nullable=False),
)
