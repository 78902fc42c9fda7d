"""The tables that knowledge owns."""

import sqlalchemy as sa

from kibitz.shared.platform.database import RowId

metadata = sa.MetaData()
# They belong to `state`.
_lessons = sa.Table("lessons", sa.MetaData(), sa.Column("revision", RowId, primary_key=True))
_files = sa.Table("files", sa.MetaData(), sa.Column("id", sa.Text, primary_key=True))

upload_readings = sa.Table(
    "upload_readings",
    metadata,
    sa.Column("file_id", sa.Text, sa.ForeignKey(_files.c.id, ondelete="CASCADE"), primary_key=True),
    sa.Column("language", sa.Text, nullable=False),
    sa.Column("passages", sa.Integer, nullable=False),
    sa.Column("shards", sa.Integer, nullable=False),
    sa.Column("problem", sa.Text, nullable=False),
)

upload_parts = sa.Table(
    "upload_parts",
    metadata,
    sa.Column("file_id", sa.Text, sa.ForeignKey(_files.c.id, ondelete="CASCADE"), primary_key=True),
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("content", sa.LargeBinary, nullable=False),
)

lesson_vectors = sa.Table(
    "lesson_vectors",
    metadata,
    sa.Column("revision", RowId, sa.ForeignKey(_lessons.c.revision, ondelete="CASCADE"), primary_key=True),
    # Of the encoder's name and the passages' texts.
    sa.Column("digest", sa.Text, primary_key=True),
    sa.Column("vectors", sa.LargeBinary, nullable=False),
)
