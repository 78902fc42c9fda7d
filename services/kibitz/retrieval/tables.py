"""The tables that `retrieval` owns."""

from sqlalchemy import Column, Float, LargeBinary, MetaData, Table, Text

metadata = MetaData()

embeddings = Table(
    "embeddings",
    metadata,
    Column("encoder", Text, primary_key=True),
    Column("digest", LargeBinary, primary_key=True),
    Column("vector", LargeBinary, nullable=False),
)

embedding_claims = Table(
    "embedding_claims",
    metadata,
    Column("encoder", Text, primary_key=True),
    Column("digest", LargeBinary, primary_key=True),
    Column("lapses_at", Float, nullable=False),
)
