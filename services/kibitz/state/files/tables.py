"""What is kept beside a file."""

import sqlalchemy as sa

from kibitz.state.tables import metadata

# A file with no message may also be one that a turn made, or be on a branch that was left. Those are not here.
unattached_uploads = sa.Table(
    "unattached_uploads",
    metadata,
    sa.Column("file_id", sa.Text, sa.ForeignKey("files.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("uploaded_at", sa.Double, nullable=False),
)

# What follows the first part of a file, which is `files.content`.
file_parts = sa.Table(
    "file_parts",
    metadata,
    sa.Column("file_id", sa.Text, sa.ForeignKey("files.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("start", sa.BigInteger, primary_key=True),
    sa.Column("content", sa.LargeBinary, nullable=False),
)
