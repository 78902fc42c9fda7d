"""The tables that knowledge owns."""

import sqlalchemy as sa
from pgvector.sqlalchemy import VECTOR

metadata = sa.MetaData()

# Empty on SQLite, where FAISS searches.
knowledge_vectors = sa.Table(
    "knowledge_vectors",
    metadata,
    sa.Column("agent", sa.Text, primary_key=True),
    sa.Column("collection", sa.Text, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("vector", VECTOR().with_variant(sa.LargeBinary(), "sqlite"), nullable=False),
    sa.Column("stored_at", sa.DateTime(timezone=True), nullable=False),
)
