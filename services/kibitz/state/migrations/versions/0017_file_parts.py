"""Large files are cut into parts."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"

_PART_BYTES = 512 * 1024


def upgrade() -> None:
    parts = op.create_table(
        "file_parts",
        sa.Column("file_id", sa.Text, sa.ForeignKey("files.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("start", sa.BigInteger, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    files = sa.table("files", sa.column("id"), sa.column("size"), sa.column("content", sa.LargeBinary))
    connection = op.get_bind()
    for file_id in connection.scalars(sa.select(files.c.id).where(files.c.size > _PART_BYTES)).all():
        whole = connection.execute(sa.select(files.c.content).where(files.c.id == file_id)).scalar_one()
        for start in range(_PART_BYTES, len(whole), _PART_BYTES):
            part = {"file_id": file_id, "start": start, "content": whole[start : start + _PART_BYTES]}
            connection.execute(parts.insert(), part)
        connection.execute(files.update().where(files.c.id == file_id).values(content=whole[:_PART_BYTES]))
