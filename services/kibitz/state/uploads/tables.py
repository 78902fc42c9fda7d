"""A file with no message may also be one that a turn made, or be on a branch that was left. Those are not here."""

import sqlalchemy as sa

from kibitz.state.tables import metadata

unattached_uploads = sa.Table(
    "unattached_uploads",
    metadata,
    sa.Column("file_id", sa.Text, sa.ForeignKey("files.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("uploaded_at", sa.Double, nullable=False),
)
